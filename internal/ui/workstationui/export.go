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

	"github.com/pulse-qr/pulse-qr/internal/act/history"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

func (u *ui) exportSheet(listed history.Query) *sheet {
	const spreadsheet, signedLog = ".csv", ".jsonl"
	file := u.newFileInput("~/pulse-qr-history-" + time.Now().Format("2006-01-02-1504") + spreadsheet)
	signed := u.newCheck("The whole signed log instead, for an auditor", false)
	signed.OnChanged = func(on bool) {
		name := strings.TrimSuffix(strings.TrimSuffix(file.text(), spreadsheet), signedLog)
		file.entry.SetText(name + map[bool]string{false: spreadsheet, true: signedLog}[on])
	}
	var path string
	return u.newForm(form{
		title: "Export the history", action: "Write the file", fields: []fyne.CanvasObject{file, signed},
		intro: "A spreadsheet of the entries that are listed now. It is not encrypted, and holds each act's values.",
		prepare: func() func() error {
			path = pathOf(file.text())
			write := func(to io.Writer) error { return u.w.ExportSpreadsheet(to, listed) }
			if signed.Checked {
				write = u.w.ExportHistory
			}
			return func() error { return writeNewFile(path, write) }
		},
		done: func() { u.tell("Exported to " + payload.EscapeMessage(path)) },
	})
}

// newFileInput names a file that is to be made.
func (u *ui) newFileInput(suggested string) (file *input) {
	// Fyne's save dialog empties a file as soon as it is chosen, so only the folder is browsed for.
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

// writeNewFile replaces no file, and leaves none that is incomplete.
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
