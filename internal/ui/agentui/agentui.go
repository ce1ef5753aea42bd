// Package agentui is the workstation's window.
package agentui

import (
	"context"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/ui/look"
	"github.com/pulse-qr/pulse-qr/internal/ui/qrview"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

// Content is the whole app, for window. It follows w until ctx ends.
func Content(ctx context.Context, _ fyne.Window, w *workstation.Workstation) fyne.CanvasObject {
	phase, code := look.Title(""), qrview.NewCode()
	look.Follow(ctx, &w.Views, func(v workstation.View) {
		phase.Set(string(v.Phase))
		code.SetFrame(v.Frame)
	})
	return look.Column(look.Gap, phase, look.Grow(code))
}
