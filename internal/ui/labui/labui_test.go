package labui

import (
	"testing"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/sim/lab"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
)

func TestTheLabShowsBothAppsAndTheGatesReasons(t *testing.T) {
	l, err := lab.Open(Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	window := widgetstest.Open(t, fyne.NewSize(1360, 860), func(window fyne.Window) fyne.CanvasObject {
		return content(t.Context(), window, l, Options{})
	})
	window.Technical = true
	window.Sees("the money, are simulated", "Paired, with a practice ticket", "The lease is SILENT")
	window.Tap("Ask for a payment")
	window.Sees("12.50 USD to", "local asks for pay", "Slide to approve")
	window.Tap("Forge")
	window.Sees("Blocked: forged approval", "FORGED This approval is not the paired phone's")
}
