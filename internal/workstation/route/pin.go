package route

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// pin is a file whose bytes are part of a route's hash.
type pin struct {
	path string
	sum  [32]byte
}

func (p pin) unchanged() error {
	sum, err := hashFile(p.path)
	if err == nil && sum != p.sum {
		err = fmt.Errorf("%s has changed, and the owner approved the route as it was: get a new ticket", p.path)
	}
	return err
}

// hashed remembers each file's hash with the state that it was hashed in.
var hashed sync.Map // path to hashedFile

type hashedFile struct {
	info fs.FileInfo
	sum  [32]byte
}

// hashFile reads a file only if it may have changed since the last call.
func hashFile(path string) (sum [32]byte, err error) {
	now := time.Now()
	info, err := os.Stat(path)
	if err != nil {
		return sum, err
	}
	if !info.Mode().IsRegular() {
		return sum, fmt.Errorf("%s is not a file", path)
	}
	if entry, ok := hashed.Load(path); ok {
		if last := entry.(hashedFile); os.SameFile(last.info, info) && last.info.Size() == info.Size() && changeTime(last.info).Equal(changeTime(info)) {
			return last.sum, nil
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return sum, err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return sum, err
	}
	hash.Sum(sum[:0])
	// A second write within one tick of the file system's clock leaves no
	// trace, so a file that has only just changed is read again next time.
	const coarsestTick = 2 * time.Second
	if now.Sub(changeTime(info)).Abs() > coarsestTick {
		hashed.Store(path, hashedFile{info, sum})
	}
	return sum, nil
}

// checkPrivate refuses a file that another user could change or swap, which
// no hash would catch between the check and the start of the program.
func checkPrivate(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	for _, path := range []string{path, target} {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			info, err := os.Lstat(path)
			if err != nil {
				return err
			}
			if othersCanWrite(info) {
				return fmt.Errorf("another user can change %s, and so the route: give it to root or the gate's user, and run chmod go-w on it", path)
			}
		}
	}
	return nil
}
