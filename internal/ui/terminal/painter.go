// Package terminal is both apps on a text terminal: their screens, codes and prompts.
package terminal

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/pulse-qr/pulse-qr/internal/payload"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// page is one screen. Its body is drawn again only when it changes, so a long
// act can be scrolled while the footer counts down.
type page struct {
	body   []string
	frame  qrwire.Frame
	footer string
}

func (p *page) say(format string, args ...any) {
	p.body = append(p.body, strings.Split(fmt.Sprintf(format, args...), "\n")...)
}

// warn takes text that may quote a delegate or a device.
func (p *page) warn(text string) {
	if text != "" {
		p.say("! %s", payload.EscapeMessage(text))
	}
}

func (p *page) field(label, text string) {
	if strings.Contains(text, "\n") {
		p.say("  %s:\n    %s", label, strings.ReplaceAll(text, "\n", "\n    "))
	} else {
		p.say("  %s: %s", label, text)
	}
}

// painter draws pages on a terminal. To anything else it writes each new body once, without the code.
type painter struct {
	out  *os.File
	last string
}

const (
	home, eraseLine, eraseBelow = "\x1b[H", "\x1b[K", "\x1b[J"
)

func (p *painter) paint(pg page, typed string) {
	columns, rows, err := term.GetSize(int(p.out.Fd()))
	if err != nil || columns == 0 {
		if text := strings.Join(pg.body, "\n") + "\n\n"; text != p.last {
			p.last = text
			fmt.Fprint(p.out, text)
		}
		return
	}
	lines := pg.body
	if pg.frame.Text != "" {
		lines = withCode(lines, pg.frame, columns, rows-1)
	}
	var out string
	if text := strings.Join(lines, eraseLine+"\r\n") + eraseLine + "\r\n"; text != p.last {
		p.last, out = text, home+text
	}
	prompt := []rune(pg.footer + "> " + typed)
	fmt.Fprint(p.out, out+"\r"+string(prompt[max(0, len(prompt)-columns+1):])+eraseBelow)
}

// withCode puts the code under as much of the text as leaves it room. It is never cropped.
func withCode(text []string, frame qrwire.Frame, columns, rows int) []string {
	side := frame.Picture().Rect.Dx()
	code := strings.Split(strings.TrimRight(Draw(frame), "\n"), "\n")
	if side > columns || len(code) > rows {
		return append(text, fmt.Sprintf("! The code needs a terminal of %d columns and %d lines: enlarge it, or shrink its font.", side, len(code)+1))
	}
	room, fits := rows-len(code), 0
	for _, line := range text {
		if room -= max(1, (utf8.RuneCountInString(line)+columns-1)/columns); room < 0 {
			break
		}
		fits++
	}
	return append(text[:fits:fits], code...)
}
