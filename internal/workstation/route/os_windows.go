package route

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// Access lists are not read: the operator must keep routes in their own folders.
func othersCanWrite(fs.FileInfo) bool { return false }

func othersOwn(fs.FileInfo) bool { return false }

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func freeBytes(dir string) (free uint64, err error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	}
	return free, err
}

// Windows refuses to remove a file that is open, so being open is all the lock that a marker needs.
func holdOpen(*os.File) error { return nil }

func removeIfAbandoned(path string) bool { return os.Remove(path) == nil }
