package route

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// checkPrivate refuses a file that another user could change or swap, which
// no hash would catch between the check and the start of the program.
func checkPrivate(path string) error {
	_, err := walkPrivate(path)
	return err
}

// CheckSearchFolder refuses a folder that another user could add a file to or, if it is missing, could make.
func CheckSearchFolder(path string) error {
	reached, err := walkPrivate(path)
	// What the gate's user cannot enter, its programs cannot search.
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	info, err := os.Lstat(reached)
	if err == nil && othersCanWrite(info) {
		return openToOthers(reached)
	}
	return err
}

// walkPrivate follows an absolute path as the system would, and checks every
// folder and link on the way. It returns how far it got.
func walkPrivate(path string) (reached string, err error) {
	const maxLinks = 40
	reached, ahead := splitRoot(path)
	for links := 0; len(ahead) > 0; {
		next := filepath.Join(reached, ahead[0]) // reached holds no link, so ".." is its true parent
		ahead = ahead[1:]
		info, err := os.Lstat(next)
		if err != nil {
			return reached, err
		}
		// In a sticky folder such as /tmp, others can add names but not replace ours.
		isSticky := info.IsDir() && info.Mode()&fs.ModeSticky != 0
		if othersOwn(info) || !isSticky && othersCanWrite(info) {
			return reached, openToOthers(next)
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			reached = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			return reached, err
		}
		links++
		if links > maxLinks {
			return reached, fmt.Errorf("%s leads through too many links", path)
		}
		root, names := splitRoot(target)
		if filepath.IsAbs(target) {
			reached = root
		}
		ahead = append(names, ahead...)
	}
	return reached, nil
}

func splitRoot(path string) (root string, names []string) {
	volume := filepath.VolumeName(path)
	isSeparator := func(r rune) bool { return r == '/' || r == filepath.Separator }
	return volume + string(filepath.Separator), strings.FieldsFunc(path[len(volume):], isSeparator)
}

func openToOthers(path string) error {
	return fmt.Errorf("another user can change %s, and so the route: "+
		"give it to root or the gate's user, and run chmod go-w on it", path)
}
