package route

import (
	"errors"
	"io/fs"
	"time"
)

// A browser cannot tell who may write a file, so it loads no route file.
func othersCanWrite(fs.FileInfo) bool { return true }

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func freeBytes(string) (uint64, error) { return 0, errors.ErrUnsupported }
