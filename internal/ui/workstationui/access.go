package workstationui

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation/passphrase"
)

// newPassphrase is a passphrase typed twice.
type newPassphrase struct {
	first, again *input
	common       *widgets.Note
}

func (u *ui) askNewPassphrase(label string) newPassphrase {
	p := newPassphrase{
		u.newSecretInput(label, fmt.Sprintf("At least %d characters; a few words are best", vault.MinPassphrase)),
		u.newSecretInput("The same again", ""),
		widgets.NewBanner(),
	}
	p.first.entry.OnChanged = func(typed string) {
		if vault.CheckPassphrase(typed) != nil {
			typed = "" // it is still being typed
		}
		p.common.Set(widgets.Warn, passphrase.Warning(typed))
	}
	return p
}

// with returns work that uses the passphrase, if it will do.
func (p newPassphrase) with(use func(passphrase string) error) func() error {
	first, again := p.first.text(), p.again.text()
	return func() error {
		if err := vault.CheckPassphrase(first); err != nil {
			return err
		}
		if first != again {
			return errors.New("the two passphrases differ; type them again")
		}
		return use(first)
	}
}

func (u *ui) welcomeSheet() *sheet {
	name := u.newInput("Name this workstation", "As your phone will show it")
	passphrase := u.askNewPassphrase("Choose a passphrase")
	host, _ := os.Hostname()
	name.entry.Text, _, _ = strings.Cut(host, ".")
	var key string
	return u.newForm(form{
		root: true, title: "Welcome to Pulse QR", action: "Continue",
		intro: "This app keeps the credentials that your agents and scripts must not hold. " +
			"It acts only after you approve on your phone.",
		fields: []fyne.CanvasObject{name, passphrase.first, passphrase.common, passphrase.again},
		links:  []fyne.CanvasObject{link("Restore a backup…", func() { u.open(u.restoreSheet()) })},
		prepare: func() func() error {
			name := name.text()
			return passphrase.with(func(passphrase string) (err error) {
				key, err = u.w.SetUp(name, passphrase)
				return err
			})
		},
		done: func() { recoveryKey{u, key}.show("") },
	})
}

// groups sets a code's six groups in two lines of three, as the phone does.
func groups(code string, style func(string) *widgets.Text) fyne.CanvasObject {
	all := strings.Fields(code)
	half := len(all) / 2
	return style(strings.Join(all[:half], " ") + "\n" + strings.Join(all[half:], " ")).Mono().Centered()
}

func (u *ui) unlockSheet() *sheet {
	secret := u.newSecretInput("Passphrase", "")
	return u.newForm(form{
		root: true, title: widgets.Isolate(widgets.Legible(u.view.Name)) + " is locked", action: "Unlock",
		intro:  "Until you unlock it, every request is refused at once.",
		fields: []fyne.CanvasObject{secret},
		links: []fyne.CanvasObject{
			link("Forgot the passphrase?", func() { u.open(u.forgottenSheet()) }),
			link("Restore a backup…", func() { u.open(u.restoreSheet()) }),
		},
		prepare: withInput(secret, u.w.Unlock),
	})
}

// withInput is the prepare function of a form that has one input.
func withInput(only *input, use func(string) error) func() func() error {
	return func() func() error {
		text := only.text()
		return func() error { return use(text) }
	}
}

// withoutInput is the prepare function of a form that has none.
func withoutInput(work func() error) func() func() error { return func() func() error { return work } }

func (u *ui) forgottenSheet() *sheet {
	return u.passphraseSheet("Forgot the passphrase?",
		"Type the recovery key that you noted at set-up, and choose a new passphrase. Nothing is lost.",
		u.newInput("Recovery key", recoveryKeyHint), u.w.Unlock)
}

func (u *ui) changePassphraseSheet() *sheet {
	return u.passphraseSheet("Change the passphrase",
		"The recovery key stays the same. Backups made before now still open with the old passphrase.",
		u.newSecretInput("Present passphrase, or the recovery key", ""), func(string) error { return nil })
}

func (u *ui) passphraseSheet(title, intro string, old *input, unlock func(string) error) *sheet {
	next := u.askNewPassphrase("New passphrase")
	return u.newForm(form{
		title: title, intro: intro, action: "Set the passphrase",
		fields: []fyne.CanvasObject{old, next.first, next.common, next.again},
		prepare: func() func() error {
			old := old.text()
			return next.with(func(next string) error {
				if err := unlock(old); err != nil {
					return err
				}
				return u.w.ChangePassphrase(old, next)
			})
		},
		done: func() { u.tell("The passphrase is changed.") },
	})
}
