package route

import (
	"io/fs"
	"os"
	"time"
)

// coarsestTick is the longest step of a file system's clock, which is FAT's.
const coarsestTick = 2 * time.Second

// Stamp is the state of a file or folder at one moment. Take it before reading
// what it stands for. The zero value never counts as unchanged.
type Stamp struct {
	path string
	info fs.FileInfo
}

// StampOf stamps path. A second write within one tick of the file system's
// clock leaves no trace, so whatever has only just changed gets the zero stamp.
func StampOf(path string) Stamp {
	now := time.Now()
	info, err := os.Stat(path)
	if err != nil || now.Sub(changeTime(info)).Abs() <= coarsestTick {
		return Stamp{}
	}
	return Stamp{path, info}
}

// Unchanged reports whether the file or folder is surely as it was when stamped.
func (s Stamp) Unchanged() bool {
	if s.info == nil {
		return false
	}
	info, err := os.Stat(s.path)
	return err == nil && os.SameFile(s.info, info) && s.info.Size() == info.Size() &&
		changeTime(s.info).Equal(changeTime(info))
}

// IsFile reports whether path is a regular file, or a link to one.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
