//go:build cgo

package phoneui

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"github.com/pulse-qr/pulse-qr/internal/phone"
)

// Run opens the phone in a window, and blocks until that closes or ctx ends.
// Call it on the main goroutine.
func Run(ctx context.Context, config phone.Config) error {
	const id = "io.github.pulseqr.phone"
	// Without the migration's mark, Fyne takes a stack trace at each refresh.
	app.SetMetadata(fyne.AppMetadata{ID: id, Name: "Pulse QR", Migrations: map[string]bool{"fyneDo": true}})
	return run(ctx, app.NewWithID(id), config)
}
