//go:build unix

package route

import (
	"io/fs"
	"os"
	"sync"
	"syscall"
)

// rootUser owns "/". In a user namespace, that is not user 0.
var rootUser = sync.OnceValue(func() uint32 {
	var root syscall.Stat_t
	_ = syscall.Stat("/", &root)
	return root.Uid
})

func othersCanWrite(info fs.FileInfo) bool {
	stat := info.Sys().(*syscall.Stat_t)
	if stat.Uid != 0 && stat.Uid != rootUser() && int(stat.Uid) != os.Geteuid() {
		return true
	}
	if info.Mode()&fs.ModeSymlink != 0 || info.IsDir() && info.Mode()&fs.ModeSticky != 0 {
		return false
	}
	// Many systems give each user a group of their own, and a umask of 002.
	ownGroup := stat.Gid == 0 || int(stat.Gid) == os.Getegid()
	return info.Mode()&0o002 != 0 || info.Mode()&0o020 != 0 && !ownGroup
}

func freeBytes(dir string) (uint64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}
