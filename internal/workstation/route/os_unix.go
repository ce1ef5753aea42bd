//go:build unix

package route

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"sync"
	"syscall"
)

// rootUser owns "/". In a user namespace, that is not user 0.
var rootUser = sync.OnceValue(func() uint32 {
	var root syscall.Stat_t
	_ = syscall.Stat("/", &root)
	return root.Uid
})

// hasOwnGroup reports whether the gate's primary group is its user's alone, as
// on systems with a umask of 002. Groups such as macOS's staff hold everyone.
var hasOwnGroup = sync.OnceValue(func() bool {
	me, userErr := user.LookupId(strconv.Itoa(os.Geteuid()))
	group, groupErr := user.LookupGroupId(strconv.Itoa(os.Getegid()))
	if userErr != nil && groupErr != nil {
		return os.Geteuid() == os.Getegid()
	}
	return userErr == nil && groupErr == nil && group.Name == me.Username
})

func othersOwn(info fs.FileInfo) bool {
	owner := info.Sys().(*syscall.Stat_t).Uid
	return owner != 0 && owner != rootUser() && int(owner) != os.Geteuid()
}

func othersCanWrite(info fs.FileInfo) bool {
	group := info.Sys().(*syscall.Stat_t).Gid
	switch mode := info.Mode(); {
	case mode&fs.ModeSymlink != 0:
		return false
	case mode&0o002 != 0:
		return true
	case mode&0o020 != 0:
		return group != 0 && (int(group) != os.Getegid() || !hasOwnGroup())
	}
	return false
}

func freeBytes(dir string) (uint64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}

// holdOpen takes a lock that lasts until every process that inherits the file has closed it.
func holdOpen(marker *os.File) error { return syscall.Flock(int(marker.Fd()), syscall.LOCK_SH) }

func removeIfAbandoned(path string) bool {
	marker, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer marker.Close()
	if syscall.Flock(int(marker.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return false
	}
	var group int
	_, _ = fmt.Fscan(marker, &group)
	if group > 1 && !errors.Is(syscall.Kill(-group, 0), syscall.ESRCH) {
		return false
	}
	os.Remove(path)
	return true
}
