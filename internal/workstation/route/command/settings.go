// Package command is the kind of route whose one field is a whole command. That
// runs as another account of this machine, or on an ssh host whose key is pinned.
package command

import (
	"cmp"
	"errors"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/sshclient"
)

// Format reads the route files that have an [exec] table.
var Format = route.Format{Key: "exec", New: func() route.Settings { return &settings{} }}

type settings struct {
	route.Common

	Exec table
}

type table struct {
	User     string
	Programs []string // if any, the only ones that may run
	Dir      string

	Host    string // with an optional port; none for this machine
	HostKey string `toml:"host_key"`
	Key     string // the name of the secret that holds an ssh key; none for the gate's login key
}

// accountName leaves out what sudo would read as a number or an option.
// accountName takes 8 ms to compile, which every start of the command would otherwise pay.
var accountName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@$-]{0,63}$`)
})

var errNoHostKey = errors.New(`a host needs host_key = "ssh-ed25519 AAAA..."`)

func (s *settings) Build(file *route.File) (route.Kind, error) {
	r := &runner{table: s.Exec, timeout: file.Timeout}
	r.User, r.Host = strings.TrimSpace(r.User), strings.TrimSpace(r.Host)
	for i, program := range r.Programs {
		r.Programs[i] = strings.TrimSpace(program)
	}
	switch {
	case len(file.Form.Fields) > 0:
		return nil, file.At("field", errors.New("an [exec] route has its own field: remove these"))
	case !accountName().MatchString(r.User):
		return nil, file.At("exec.user", errors.New(`name the account that commands run as, as in user = "deploy"`))
	case r.Programs != nil && len(r.Programs) == 0:
		return nil, file.At("exec.programs", errors.New("name some programs, or remove this line to allow any"))
	case r.Dir != "" && (r.Dir[0] != '/' || strings.ContainsRune(r.Dir, 0)):
		return nil, file.At("exec.dir", errors.New("dir must be a folder's full path"))
	case r.Host == "" && r.HostKey+r.Key != "":
		return nil, file.At("exec", errors.New(`host_key and key go with host = "..."`))
	}
	file.Form.Fields = []payload.Field{{Name: "command", Type: payload.Command}}
	// The key is the gate's to log in with, and never the command's to read.
	r.exported = slices.DeleteFunc(slices.Clone(file.Secrets), func(name string) bool { return name == r.Key })
	for _, name := range r.exported {
		if err := file.NeedSecret(name); err != nil {
			return nil, file.At("secrets", err)
		}
	}
	load := r.loadHost
	if r.Host == "" {
		load = r.loadAccount
	}
	if err := load(file); err != nil {
		return nil, err
	}
	return r, file.DigestSettings(r.table)
}

// loadAccount only warns of an account that is yet to be made, so that a template loads.
func (r *runner) loadAccount(file *route.File) error {
	_, err := findAccount(r.User)
	if errors.Is(err, errOwnAccount) {
		return file.At("exec.user", err)
	} else if err != nil {
		file.Warn("exec.user", err)
	}
	return nil
}

func (r *runner) loadHost(file *route.File) error {
	name, port, err := net.SplitHostPort(r.Host)
	if err != nil {
		name = strings.Trim(r.Host, "[]")
	}
	if name == "" || strings.ContainsAny(r.Host, "@/ ") {
		return file.At("exec.host", errors.New(`give only the host and perhaps its port, as in "example.org:2222"`))
	}
	r.address = net.JoinHostPort(name, cmp.Or(port, "22"))
	keys, err := sshclient.ParseHostKeys(r.HostKey)
	if err != nil {
		return file.At("exec.host_key", err)
	}
	if len(keys) == 0 {
		r.HostKey = ""
		file.Warn("exec.host", errNoHostKey)
	}
	if r.Key == "" {
		return nil
	}
	if err := file.NeedSecret(r.Key); err != nil {
		return file.At("exec.key", err)
	}
	return nil
}
