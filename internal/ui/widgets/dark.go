package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Dark shows content in the dark theme, whatever the app's is. Use it in place
// of a bare ThemeOverride: each time that one returns after a minute out of
// sight, Fyne parses the fonts again and keeps the old ones, about 6 MB a style.
func Dark(content fyne.CanvasObject) fyne.CanvasObject {
	d := &dark{override: container.NewThemeOverride(content, Only(theme.VariantDark))}
	d.ExtendBaseWidget(d)
	return d
}

type dark struct {
	widget.BaseWidget
	override *container.ThemeOverride
}

func (d *dark) CreateRenderer() fyne.WidgetRenderer {
	return darkRenderer{widget.NewSimpleRenderer(d.override)}
}

type darkRenderer struct{ fyne.WidgetRenderer }

// Destroy is called after that minute, while Fyne cleans its caches. Only setting the theme again frees fonts.
func (darkRenderer) Destroy() {
	settings := fyne.CurrentApp().Settings()
	go fyne.Do(func() { settings.SetTheme(settings.Theme()) })
}
