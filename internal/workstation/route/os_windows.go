package route

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

func baseEnv() map[string]string {
	root := os.Getenv("SystemRoot")
	return map[string]string{"SystemRoot": root, "PATH": root + `\System32;` + root}
}

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
}

func killGroup(p *os.Process) { _ = p.Kill() }

// Access lists are not read: the operator must keep routes in their own folders.
func othersCanWrite(fs.FileInfo) bool { return false }

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func freeBytes(dir string) (free uint64, err error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	}
	return free, err
}
