//go:build cgo

package agentui

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"github.com/pulse-qr/pulse-qr/internal/ui/look"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

// Run shows the window until it is closed or ctx ends. It must be called on the main goroutine.
func Run(ctx context.Context, w *workstation.Workstation) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := app.NewWithID("io.github.pulseqr.agent")
	look.Apply(a)
	window := a.NewWindow("Pulse QR")
	window.SetContent(Content(ctx, window, w))
	window.Resize(fyne.NewSize(1100, 720))
	defer context.AfterFunc(ctx, func() { fyne.Do(a.Quit) })()
	window.ShowAndRun()
	return nil
}
