// Command pulse-qr-phone is the owner's side of Pulse QR: it shows each act
// that a workstation asks for, and signs what the owner approves.
package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/alecthomas/kong"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/phone/diskstore"
	"github.com/pulse-qr/pulse-qr/internal/platform/coredump"
	"github.com/pulse-qr/pulse-qr/internal/ui/launch"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal/phoneterm"
)

type flags struct {
	State                string `type:"path" placeholder:"DIR" env:"PULSE_QR_PHONE_STATE" help:"The state folder."`
	launch.Display       `embed:""`
	terminal.Passphrases `embed:""`
	Version              kong.VersionFlag `help:"Print the release, commit and format versions."`
}

// openWindow is set in a build that has windows.
var openWindow func(ctx context.Context, dir string, config phone.Config, enter func(*phone.Phone) error) error

func main() {
	var f flags
	parser := kong.Must(&f, kong.Name("pulse-qr-phone"), kong.Vars{"version": launch.Version()},
		kong.Description("Shows each act that a workstation asks for, and signs what you approve."))
	_, err := parser.Parse(os.Args[min(1, len(os.Args)):]) // a handset may give no arguments at all
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(coredump.Forbid())

	config := phone.Config{OpenCamera: f.OpenCamera}
	if openWindow != nil && f.WantsWindow() {
		enter := f.enter
		if f.PassphraseFile == "" {
			enter = nil // the window asks
		}
		parser.FatalIfErrorf(openWindow(launch.Context(), f.State, config, enter))
		return
	}
	parser.FatalIfErrorf(f.inTerminal(config))
}

func (f *flags) inTerminal(config phone.Config) (err error) {
	config.Unattended = !terminal.Interactive() // a script types, through a pipe
	p, err := diskstore.OpenPhone(cmp.Or(f.State, diskstore.DefaultDir()), config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	if err := f.enter(p); err != nil {
		return err
	}
	show := func(ctx context.Context) error { return phoneterm.Run(ctx, p, &f.Passphrases, f.Screen) }
	return launch.Together(launch.Context(), show, launch.Forever(p.Run))
}

// enter sets the phone up or unlocks it, with a passphrase from the terminal or the file.
func (f *flags) enter(p *phone.Phone) error {
	ask, enter := f.AskNew, p.SetUp
	if p.Views.Get().Phase == phone.Locked {
		ask, enter = func() (string, error) { return f.Ask("Passphrase") }, p.Unlock
	}
	passphrase, err := ask()
	if err != nil {
		return err
	}
	return enter(context.Background(), passphrase)
}
