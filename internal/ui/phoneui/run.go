//go:build cgo

package phoneui

import (
	"context"

	"fyne.io/fyne/v2/app"

	"github.com/pulse-qr/pulse-qr/internal/phone"
)

// Run opens the phone in a window, and blocks until that closes or ctx ends.
// Call it on the main goroutine.
func Run(ctx context.Context, config phone.Config) error {
	return run(ctx, app.NewWithID("io.github.pulseqr.phone"), config)
}
