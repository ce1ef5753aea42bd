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

	"github.com/pulse-qr/pulse-qr/internal/payload"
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

var (
	interpreter = regexp.MustCompile(`(?i)^((ba|da|z|k|c|tc|fi|a|tcl)?sh|python|pypy|perl|ruby|node(js)?|deno|bun|php|lua|[gm]?awk|sed|java|rscript|osascript|expect|pwsh|powershell)[0-9.]*(\.exe)?$`)
	// codeOption is followed by source code.
	codeOption = regexp.MustCompile(`^(-[a-zA-Z]{0,3}[ceE]|-[pr]|--(eval|print|command|expression)|(?i:-command))$`)
	// joiner hands all its arguments to a shell as one line.
	joiner = regexp.MustCompile(`(?i)^(ssh|su|cmd|watch)(\.exe)?$`)
)

// argumentError is a mistake in one word of a command; the program is word 0.
type argumentError struct {
	word int
	error
}

// command checks that no field can become code or an option, marks the fields
// that begin an argument, and pins all that the command runs.
func (p *program) command(words []string, form *payload.Form) (*command, *argumentError) {
	if placeholder.MatchString(words[0]) {
		return nil, &argumentError{0, errors.New("a field cannot choose the program")}
	}
	path, err := p.pinProgram(words[0])
	if err != nil {
		return nil, &argumentError{0, err}
	}
	var (
		interpreting bool // an interpreter is still reading its own arguments
		hasCode      bool // it has been given code to run
		joined       bool
		sawField     bool
	)
	for i, word := range words {
		fields, err := fieldsIn(word, form)
		isOption := strings.HasPrefix(word, "-")
		isCode := interpreting && (!hasCode || isOption || codeOption.MatchString(words[i-1]))
		sawField = sawField || len(fields) > 0
		switch name := filepath.Base(word); {
		case err != nil:
		case strings.ContainsRune(word, 0):
			err = errors.New("an argument cannot hold a NUL character")
		case len(fields) > 0 && isCode:
			err = fmt.Errorf("{%s} would be run as code: pass it after the script, or read $%s%s", fields[0].Name, fieldPrefix, strings.ToUpper(fields[0].Name))
		case joined && slices.ContainsFunc(fields, isFreeText):
			err = errors.New("this program hands its arguments to a shell: give the field a strict pattern or choices, or pass it with stdin")
		case len(fields) > 0:
			interpreting = false
		case joiner.MatchString(name):
			joined = true
		case interpreter.MatchString(name) && !joined && !interpreting:
			interpreting, hasCode = true, false
			if _, missing := p.find(word); missing == nil {
				_, err = p.pinProgram(word)
			}
		case interpreting && !isOption && codeOption.MatchString(words[i-1]) && !isFile(p.abs(word)):
			hasCode = true
		case interpreting && !isOption && !hasCode && isFile(p.abs(word)):
			interpreting, err = false, p.pinFile(p.abs(word))
		case interpreting && !isOption && (hasCode || words[i-1] == "-m" || strings.ContainsAny(word, " {;")):
			interpreting = false // past inline code, or at a module or an awk program
		case interpreting && !isOption && filepath.Ext(word) != "":
			err = fmt.Errorf("the script %s does not exist", payload.Escape(p.abs(word)))
		case i > 0 && !sawField && isProgram(p.abs(word)):
			_, err = p.pinProgram(p.abs(word)) // as after env, sudo or timeout
		}
		if err != nil {
			return nil, &argumentError{i, err}
		}
	}
	return &command{path: path, args: words[1:]}, nil
}

func isFreeText(f payload.Field) bool {
	return f.Type == payload.File || f.Pattern == "" && (f.Type == payload.Text || f.Type == payload.Multiline)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isProgram(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

// fieldsIn returns the fields that an argument uses, and marks in form those
// that could begin it.
func fieldsIn(arg string, form *payload.Form) (fields []payload.Field, err error) {
	for _, at := range placeholder.FindAllStringSubmatchIndex(arg, -1) {
		if at[2] < 0 || arg[at[2]:at[3]] == idempotencyKey {
			continue
		}
		name := arg[at[2]:at[3]]
		i := slices.IndexFunc(form.Fields, func(f payload.Field) bool { return f.Name == name })
		before := placeholder.ReplaceAllString(arg[:at[0]], "") // earlier fields may be empty
		switch {
		case i < 0:
			return nil, fmt.Errorf("there is no field %s: declare it, or write {{%[1]s}} for the text {%[1]s}", name)
		case form.Fields[i].PerLine:
			return nil, fmt.Errorf("{%s} differs from line to line: the program reads a batch on its standard input", name)
		case strings.HasPrefix(before, "-") && !strings.Contains(before, "="):
			return nil, fmt.Errorf("{%s} would be part of an option's name: write --option={%[1]s}, or two arguments", name)
		case before == "":
			form.Fields[i].LeadsArgument = true
		}
		fields = append(fields, form.Fields[i])
	}
	return fields, nil
}
