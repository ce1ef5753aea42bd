//go:build cgo

package phoneui

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"github.com/pulse-qr/pulse-qr/internal/phone"
)

// Run opens the phone in a window, and blocks until that closes or ctx ends.
// An empty dir is the platform's own place for the state.
// Call it on the main goroutine. If enter is given, it unlocks the phone in the owner's stead.
func Run(ctx context.Context, dir string, config phone.Config, enter func(*phone.Phone) error) error {
	// A phone's storage goes by this id. On a desktop it would only make Fyne keep an empty file of preferences.
	id := when(onMobileOS, "io.github.pulseqr.phone")
	// Without the migration's mark, Fyne takes a stack trace at each refresh.
	app.SetMetadata(fyne.AppMetadata{ID: id, Name: "Pulse QR", Migrations: map[string]bool{"fyneDo": true}})
	return run(ctx, app.NewWithID(id), dir, config, enter)
}
