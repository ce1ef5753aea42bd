//go:build unix

package command

import (
	"os/exec"
	"strconv"
	"syscall"
)

// become has root start a program as the account, with that account's groups and no others.
func (a account) become(cmd *exec.Cmd) error {
	groups, err := a.GroupIds()
	if err != nil {
		return err
	}
	var ids []uint32
	for _, text := range append([]string{a.Uid, a.Gid}, groups...) {
		id, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return err
		}
		ids = append(ids, uint32(id))
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ids[0], Gid: ids[1], Groups: ids[2:]}}
	return nil
}
