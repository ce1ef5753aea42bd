package phoneterm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
)

func isLocked(v phone.View) bool { return v.Phase != phone.Ready }

func (s *phoneScreen) lockedPage() (pg terminal.Page) {
	pg.Say("Pulse QR is locked. Nothing is scanned or approved until you unlock it.")
	pg.Footer = "Passphrase "
	if s.keys.PassphraseFile != "" {
		pg.Footer = "Press Enter to unlock with the passphrase file "
	}
	return pg
}

// unlock takes the line typed at the locked page.
func (s *phoneScreen) unlock(passphrase string) (err error) {
	if s.keys.PassphraseFile != "" {
		// Read anew, so that taking the file away keeps the app locked.
		file := terminal.Passphrases{PassphraseFile: s.keys.PassphraseFile}
		passphrase, err = file.Ask("Passphrase")
	} else if !s.keys.Typed() {
		passphrase = strings.TrimSpace(passphrase) // as the first line from the pipe was
	}
	if err != nil || passphrase == "" {
		return err
	}
	return s.Unlock(s.ctx, passphrase)
}

// lock locks now, or with a number chooses after how many minutes.
func (s *phoneScreen) lock(args []string) error {
	if len(args) == 0 {
		s.Lock()
		return nil
	}
	minutes, err := strconv.Atoi(strings.Join(args, " "))
	if err != nil {
		return fmt.Errorf("type lock alone, or with a number of minutes from 1 to %d", phone.MaxLockMinutes)
	}
	return s.SetLockMinutes(minutes)
}
