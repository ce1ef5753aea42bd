package terminal

import (
	"bufio"
	"slices"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

func someFrame(t *testing.T) qrwire.Frame {
	frame, err := qrwire.Single(qrwire.ToWebcam, make([]byte, 67))
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

func TestThePairingCodeIsShownAtEverySize(t *testing.T) {
	const groups = "HF98N QYY02 TAEX8 011S7 R88AM JD3NX"
	pg := Page{Frame: someFrame(t)}
	pg.Say("Does it show the same six groups?\n    %s", groups)
	for rows := 10; rows < 40; rows++ {
		if text := pg.Fitted(80, rows); !strings.Contains(text, groups) {
			t.Fatalf("with %d lines, there is nothing to compare", rows)
		}
	}
}

// With the cursor in the last column, xterm's "erase to the end of the line" erases that column too.
func TestALineAsWideAsTheTerminalKeepsItsLastCharacter(t *testing.T) {
	var pg Page
	pg.Field("amount", "12345")
	if text := pg.Fitted(len("  amount: 12345"), 24); strings.Contains(text, "5"+eraseLine) {
		t.Errorf("%q", text)
	}
}

func TestKeysThatAreNotLettersDoNotSpoilALine(t *testing.T) {
	var lines []string
	typed := "\x1b[A\x1bOB\x1b[1;5Dticket\tlocal\r\nwrong\x15\x1bstop\n"
	readKeys(bufio.NewReader(strings.NewReader(typed)), nil, func(line []rune, entered bool) {
		if entered && len(line) > 0 {
			lines = append(lines, string(line))
		}
	})
	if !slices.Equal(lines, []string{"ticket local", "stop"}) {
		t.Errorf("%q", lines)
	}
}
