package route

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime moves with every write, and a program cannot set it back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
