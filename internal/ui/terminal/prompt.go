package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
)

// Stdin is the one buffer on standard input, so that prompts and screens lose nothing to each other.
var Stdin = bufio.NewReader(os.Stdin)

// Interactive reports whether a person can be asked.
func Interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// Passphrases come from the keyboard, or else a line each from a file or standard input.
type Passphrases struct {
	PassphraseFile string `type:"path" placeholder:"FILE" env:"PULSE_QR_PASSPHRASE_FILE" help:"Read the passphrase from this file, and do not ask."`

	lines *bufio.Reader
}

// Ask returns the next passphrase.
func (p *Passphrases) Ask(question string) (string, error) {
	if p.Typed() {
		return AskHidden(question)
	}
	if p.lines == nil {
		p.lines = Stdin
		if p.PassphraseFile != "" {
			text, err := os.ReadFile(p.PassphraseFile)
			if err != nil {
				return "", err
			}
			p.lines = bufio.NewReader(AsText(strings.NewReader(string(text))))
		}
	}
	line, _ := p.lines.ReadString('\n')
	line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
	if line == "" {
		return "", fmt.Errorf("no line was given for %q; type it at a terminal, or use --passphrase-file", question)
	}
	return line, nil
}

// AskNew is Ask for a passphrase being chosen, which a person types twice.
func (p *Passphrases) AskNew() (string, error) {
	for {
		chosen, err := p.Ask("Choose a passphrase")
		if err != nil {
			return "", err
		}
		err = vault.CheckPassphrase(chosen)
		if !p.Typed() {
			return chosen, err
		}
		if err == nil {
			if again, err := p.Ask("Type it again"); err != nil || again == chosen {
				return chosen, err
			}
			err = errors.New("those two differ")
		}
		fmt.Fprintln(os.Stderr, err)
	}
}

// Available reports whether Ask has a person or a file to ask, and so will not wait on a pipe.
func (p *Passphrases) Available() bool { return p.PassphraseFile != "" || Interactive() }

// Typed reports whether a person answers, who can be asked again.
func (p *Passphrases) Typed() bool { return p.PassphraseFile == "" && Interactive() }

// AskHidden reads a line from the keyboard without showing it.
func AskHidden(question string) (string, error) {
	keyboard := int(os.Stdin.Fd())
	before, err := term.GetState(keyboard)
	if err != nil {
		return "", err
	}
	// Left to kill the process, Ctrl-C would leave the terminal's echo off.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Fprint(os.Stderr, question+": ")
	defer fmt.Fprintln(os.Stderr)
	var line []byte
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(keyboard)
		read <- err
	}()
	select {
	case err := <-read:
		return string(line), err
	case <-ctx.Done():
		return "", errors.Join(errors.New("interrupted"), term.Restore(keyboard, before))
	}
}

// Confirm asks a question to which only "yes" or "y" is a yes.
func Confirm(question string) bool {
	fmt.Fprint(os.Stderr, question+" [yes/no] ")
	line, _ := Stdin.ReadString('\n')
	return IsYes(line)
}

// IsYes reports whether a typed word is "yes" or "y", in any case.
func IsYes(word string) bool {
	word = strings.ToLower(strings.TrimSpace(word))
	return word == "yes" || word == "y"
}

// AsText reads a file as people save it, with or without a byte order mark.
func AsText(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}
