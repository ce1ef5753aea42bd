package workstationui

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// newFileInput asks where to make a file. Fyne's save dialog empties a file as soon as it is chosen,
// so only the folder is browsed for.
func (u *ui) newFileInput(suggested string) (file *input) {
	file = u.newInput("New file", "", widgets.NewButton("Folder…", nil, func() {
		u.browse(dialog.NewFolderOpen(func(folder fyne.ListableURI, _ error) {
			if folder != nil {
				file.entry.SetText(filepath.Join(folder.Path(), filepath.Base(file.text())))
			}
		}, u.window))
	}))
	file.entry.Text = pathOf(suggested)
	return file
}

// writeNewFile makes a private file whole or not at all, and never over another.
func writeNewFile(path string, write func(io.Writer) error) error {
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("cannot make the file (%w); give a new name in a folder that you can write to", err)
	}
	if err := errors.Join(write(to), to.Sync(), to.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (u *ui) backupSheet() *sheet {
	file := u.newFileInput("~/pulse-qr-" + time.Now().Format("2006-01-02-1504") + ".backup")
	secret := u.newSecretInput("Passphrase", "")
	var path string
	return u.newForm(form{
		title: "Back up", action: "Write the backup", fields: []fyne.CanvasObject{file, secret},
		intro: "The file holds keys, secrets, delegates, routes and history. Today's passphrase, " +
			"or the recovery key, opens it. Keep it off this computer.",
		prepare: func() func() error {
			secret := secret.text()
			path = pathOf(file.text())
			return func() error {
				return writeNewFile(path, func(to io.Writer) error { return u.w.Backup(to, secret) })
			}
		},
		done: func() { u.tell("Backed up to " + payload.EscapeMessage(path)) },
	})
}

func (u *ui) restoreSheet() *sheet {
	var file *input
	file = u.newInput("Backup file", "", widgets.NewButton("Browse…", nil, func() {
		u.browse(dialog.NewFileOpen(func(chosen fyne.URIReadCloser, _ error) {
			if chosen != nil {
				defer chosen.Close()
				file.entry.SetText(chosen.URI().Path())
			}
		}, u.window))
	}))
	secret := u.newSecretInput("Its passphrase, or the recovery key", "")
	return u.newForm(form{
		title: "Restore a backup", action: "End every ticket, and restore", danger: true,
		fields: []fyne.CanvasObject{file, secret},
		intro: "A backup cannot know what was spent or revoked since, " +
			"so every ticket ends and you pair the phone again. " +
			"Anything that is here now is set aside, not deleted.",
		prepare: func() func() error {
			path, secret := pathOf(file.text()), secret.text()
			return func() error {
				from, err := os.Open(path)
				if err != nil {
					return fmt.Errorf("cannot read the backup (%w); choose the file with Browse", err)
				}
				defer from.Close()
				return u.w.Restore(from, secret)
			}
		},
		done: func() { u.tell("Restored. Every ticket has ended: pair the phone again.") },
	})
}

// pathOf reads a path as people paste it: with spaces or quotes around it, or starting from ~.
func pathOf(typed string) string {
	path := strings.Trim(strings.TrimSpace(typed), `"'`)
	if rest, fromHome := strings.CutPrefix(path, "~/"); fromHome {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
