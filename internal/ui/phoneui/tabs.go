package phoneui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/ui/look"
)

type tab int

const (
	scanTab tab = iota
	ticketsTab
	historyTab
	settingsTab
)

func (u *ui) switchTo(t tab) {
	build := [...]func() *screen{u.scanner, u.tickets, u.history, u.settings}[t]
	u.pages = []*screen{build()}
	u.phone.SetBrowsing(t != scanTab)
	u.redraw()
}

// tabbed is a screen with the tab bar under it.
func (u *ui) tabbed(current tab, top, body fyne.CanvasObject) *screen {
	bar := container.NewGridWithRows(1)
	for i, t := range []struct {
		name string
		icon fyne.Resource
	}{{"Scan", scanIcon}, {"Tickets", ticketIcon}, {"History", theme.HistoryIcon()}, {"Settings", theme.SettingsIcon()}} {
		tone := either(tab(i) == current, look.Accent, look.Muted)
		var mark fyne.CanvasObject = inset(3, 3, 16, sized(22, widget.NewIcon(theme.NewColoredResource(t.icon, tone.Color()))))
		if tab(i) == current {
			mark = look.Tint(tone, 14, mark)
		}
		label := look.Column(2, container.NewCenter(mark), look.Caption(t.name).Toned(tone).Centered().Unwrapped())
		bar.Objects = append(bar.Objects, u.pressable(inset(look.Tight, look.Tight, 0, label), func() { u.switchTo(tab(i)) }))
	}
	s := &screen{failure: look.NewBanner()}
	s.reader, _ = body.(*look.Reader)
	s.content = look.Column(0, top, look.Grow(body), inset(0, look.Tight, margin, look.Column(0, s.failure)),
		widget.NewSeparator(), container.NewStack(look.Fill(look.ColorSurface, look.Grow()), look.Pad(look.Tight, bar)))
	if current != scanTab {
		s.back = func() { u.switchTo(scanTab) }
	}
	return s
}
