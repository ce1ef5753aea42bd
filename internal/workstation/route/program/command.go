package program

import (
	"regexp"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// command is a program and its arguments, as the route file gives them.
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
