//go:build cgo

package labui

import (
	"context"
	"errors"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/sim/lab"
	"github.com/pulse-qr/pulse-qr/internal/ui/workstationui"
)

// Run shows a lab until its window is closed or ctx ends, and then deletes its state. Call it on the main goroutine.
func Run(ctx context.Context, options Options) error {
	l, err := lab.Open(options)
	if err != nil {
		return err
	}
	size := fyne.NewSize(1360, 872)
	if options.RealPhone {
		size = fyne.NewSize(1040, 860)
	}
	err = workstationui.Show(
		ctx,
		"Pulse QR lab",
		size,
		func(ctx context.Context, window fyne.Window) fyne.CanvasObject {
			return content(ctx, window, l, options)
		},
	)
	return errors.Join(err, l.Close())
}
