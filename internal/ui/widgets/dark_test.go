package widgets_test

import (
	"runtime"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
)

func TestDarkKeepsNoFontsFromEarlierShowings(t *testing.T) {
	w := open(t, func() fyne.CanvasObject { return widgets.Dark(widgets.Body("Valid for")) })
	heap := func() int64 {
		w.Canvas().Capture()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	themes := 0
	fyne.CurrentApp().Settings().AddListener(func(fyne.Settings) { themes++ })
	before := heap()
	for showing := range 5 {
		// As Fyne does when a widget has been out of sight for a minute, and then returns.
		w.Content().(fyne.Widget).CreateRenderer().Destroy()
		w.Until("the fonts to be freed", func() bool { return themes > showing })
		widgetstest.All[*container.ThemeOverride](w.Content())[0].CreateRenderer()
		heap()
	}
	if grown := heap() - before; grown > 10e6 {
		t.Errorf("the heap grew by %d MB", grown/1e6)
	}
}
