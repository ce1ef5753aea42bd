package route

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

const (
	idempotencyKey = "idempotency_key" // a placeholder that every route has
	fieldPrefix    = "FIELD_"          // of the environment variables that hold fields
)

// program is what a route file runs, and how.
type program struct {
	act, reconcile *command
	dir            string
	env            map[string]string
	timeout        time.Duration
	unknownExits   []int
	pins           []pin
}

type command struct {
	path  string
	args  []string // with placeholders
	stdin payload.Field
}

// placeholder matches {name}, and {{name}}, which stands for the text "{name}".
var placeholder = regexp.MustCompile(`\{\{[a-z][a-z0-9_]*\}\}|\{([a-z][a-z0-9_]*)\}`)

// expand gives exactly one argument for each in the route file, whatever the
// values hold, and never looks for placeholders inside a value.
func (c *command) expand(values map[string]string) []string {
	args := []string{c.path}
	for _, arg := range c.args {
		args = append(args, placeholder.ReplaceAllStringFunc(arg, func(match string) string {
			inner := match[1 : len(match)-1]
			if inner[0] == '{' {
				return inner
			}
			return values[inner]
		}))
	}
	return args
}

func (p *program) unchanged() error {
	for _, pin := range p.pins {
		if err := pin.unchanged(); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.dir, path)
}

// find looks a bare name up in the route's PATH, never in the gate's.
func (p *program) find(name string) (string, error) {
	if filepath.Base(name) != name {
		return exec.LookPath(p.abs(name))
	}
	for _, dir := range filepath.SplitList(p.env["PATH"]) {
		if path, err := exec.LookPath(filepath.Join(p.abs(dir), name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no program %s in %s: give its path, such as ./NAME for one beside the route file", payload.Quote(name), p.env["PATH"])
}

func (p *program) pinFile(path string) error {
	if slices.ContainsFunc(p.pins, func(pinned pin) bool { return pinned.path == path }) {
		return nil
	}
	if err := checkPrivate(path); err != nil {
		return err
	}
	sum, err := hashFile(path)
	p.pins = append(p.pins, pin{path, sum})
	return err
}

// pinProgram pins a program and, if it is a script, the interpreter that its
// first line names.
func (p *program) pinProgram(name string) (string, error) {
	path, err := p.find(name)
	if err != nil {
		return "", err
	}
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".bat" || ext == ".cmd" {
		return "", errors.New("a batch file's arguments go through a shell: name an .exe, or an interpreter and its script")
	}
	if err := p.pinFile(path); err != nil {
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
		found, err := p.find(word)
		if err == nil {
			err = p.pinFile(found)
		}
		if err != nil {
			return "", fmt.Errorf("the interpreter of %s: %w", path, err)
		}
	}
	return path, nil
}
