//go:build unix

package route

import (
	"io/fs"
	"os"
	"syscall"
)

func baseEnv() map[string]string {
	return map[string]string{"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
}

// ownGroup lets a timeout reach the program's children, and keeps the program
// away from the operator's terminal and its Ctrl-C.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

func othersCanWrite(info fs.FileInfo) bool {
	stat := info.Sys().(*syscall.Stat_t)
	// In a user namespace, root's files show under another number.
	var root syscall.Stat_t
	_ = syscall.Stat("/", &root)
	if stat.Uid != 0 && stat.Uid != root.Uid && int(stat.Uid) != os.Geteuid() {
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
