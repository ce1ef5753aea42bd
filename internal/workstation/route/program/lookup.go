package program

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// loader finds and pins what a route file's commands run.
type loader struct {
	file       *route.File
	searchPath string // the route's PATH
}

func (l loader) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.file.Dir, path)
}

// find looks a bare name up in the route's PATH, never in the gate's.
func (l loader) find(name string) (string, error) {
	if filepath.Base(name) != name {
		return l.executable(l.abs(name))
	}
	for _, dir := range filepath.SplitList(l.searchPath) {
		if path, err := l.executable(filepath.Join(l.abs(dir), name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no program %s in %s: give its path, such as ./NAME for one beside the route file",
		payload.Quote(name), l.searchPath)
}

// executable returns the program at path, with the extension that Windows would add.
func (l loader) executable(path string) (string, error) {
	var err error
	found := route.Observe(l.file, func() string {
		found, _ := exec.LookPath(path)
		return found
	})
	if found == "" {
		_, err = exec.LookPath(path) // only to word the error
		err = cmp.Or(err, exec.ErrNotFound)
	}
	return found, err
}

func (l loader) isFile(path string) bool {
	return route.Observe(l.file, func() bool { return route.IsFile(path) })
}

// pinProgram pins a program and, if it is a script, the interpreter that its
// first line names.
func (l loader) pinProgram(name string) (string, error) {
	path, err := l.find(name)
	if err != nil {
		return "", err
	}
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".bat" || ext == ".cmd" {
		return "", errors.New("a batch file's arguments go through a shell: " +
			"name an .exe, or an interpreter and its script")
	}
	if err := l.file.Pin(path); err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	first, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n')
	line, isScript := strings.CutPrefix(first, "#!")
	if !isScript {
		return path, nil
	}
	if strings.HasSuffix(line, "\r\n") {
		return "", fmt.Errorf("%s has Windows line endings, so it cannot start: save it with LF endings", path)
	}
	for i, word := range strings.Fields(line) {
		if i > 0 && !interpreter.MatchString(filepath.Base(word)) {
			continue
		}
		found, err := l.find(word)
		if err == nil {
			err = l.file.Pin(found)
		}
		if err != nil {
			return "", fmt.Errorf("the interpreter of %s: %w", path, err)
		}
	}
	return path, nil
}
