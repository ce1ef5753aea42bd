package route

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// A browser cannot tell who may write a file, so it loads no route file.
func othersCanWrite(fs.FileInfo) bool { return true }

func othersOwn(fs.FileInfo) bool { return true }

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func freeBytes(string) (uint64, error) { return 0, errors.ErrUnsupported }

func holdOpen(*os.File) error { return errors.ErrUnsupported }

func removeIfAbandoned(string) bool { return false }
