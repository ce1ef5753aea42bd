// Package terminal is both apps on a text terminal: their screens, codes and prompts.
package terminal

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// page is one screen. Its body is drawn again only when it changes, so a long
// act can be scrolled while the footer counts down.
type page struct {
	body   []string
	frame  qrwire.Frame
	footer string
	// body[detailsFrom:detailsTo] may be cut short to make room for the code. Nothing else is.
	detailsFrom, detailsTo int
}

func (p *page) say(format string, args ...any) {
	p.body = append(p.body, strings.Split(fmt.Sprintf(format, args...), "\n")...)
}

func (p *page) details(lines []string) {
	p.detailsFrom, p.detailsTo, p.body = len(p.body), len(p.body)+len(lines), append(p.body, lines...)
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
	var out string
	if text := pg.fitted(columns, rows); text != p.last {
		p.last, out = text, home+text
	}
	prompt := []rune(pg.footer + "> " + typed)
	fmt.Fprint(p.out, out+"\r"+string(prompt[max(0, len(prompt)-columns+1):])+eraseBelow)
}

// fitted is all of the page but its footer. The code is never cropped.
func (p *page) fitted(columns, rows int) string {
	text, code := p.body, ""
	if p.frame.Text != "" {
		side := p.frame.Picture().Rect.Dx()
		needed := (side+1)/2 + 1
		if text = p.shortened(columns, rows-needed); side < columns && height(text, columns)+needed <= rows {
			code = Draw(p.frame)
		} else {
			// Frames differ in size, so this frame's own figures would flicker.
			text = append(slices.Clip(p.shortened(columns, rows-2)), "! The code does not fit: enlarge the terminal to 110 by 60, or shrink its font.")
		}
	}
	// Erasing from the last column would take its character too, so each line ends in a space.
	return strings.ReplaceAll(strings.Join(text, " \n")+" \n"+code, "\n", eraseLine+"\r\n")
}

// shortened leaves out as many details as it must to fit in room, or all of them.
func (p *page) shortened(columns, room int) []string {
	over, cut := height(p.body, columns)-room, p.detailsTo
	if over <= 0 || cut == p.detailsFrom {
		return p.body
	}
	for over++; over > 0 && cut > p.detailsFrom; cut-- {
		over -= height(p.body[cut-1:cut], columns)
	}
	return slices.Concat(p.body[:cut], []string{fmt.Sprintf("  (%d more lines)", p.detailsTo-cut)}, p.body[p.detailsTo:])
}

func height(lines []string, columns int) (rows int) {
	for _, line := range lines {
		rows += utf8.RuneCountInString(line)/columns + 1
	}
	return rows
}
