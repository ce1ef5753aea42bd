package phoneui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/mobile"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// fingertip is the least side of anything that can be tapped.
const fingertip = 48

type button struct {
	widgets.Button
	ui *ui
}

func (u *ui) button(importance widget.Importance, label string, tapped func()) *button {
	b := &button{ui: u}
	b.Text, b.Importance, b.OnTapped = label, importance, tapped
	b.ExtendBaseWidget(b)
	return b
}

func (u *ui) primary(label string, tapped func()) *button {
	return u.button(widget.HighImportance, label, tapped)
}

func (u *ui) secondary(label string, tapped func()) *button {
	return u.button(widget.MediumImportance, label, tapped)
}

func (u *ui) quiet(label string, tapped func()) *button {
	return u.button(widget.LowImportance, label, tapped)
}

func (b *button) with(icon fyne.Resource) *button {
	b.Icon = icon
	return b
}

// set changes the label, and hides the button while it has none.
func (b *button) set(label string) {
	b.Set(label, b.Icon)
	widgets.Show(b, label != "")
}

func (b *button) MinSize() fyne.Size {
	return b.Button.MinSize().Max(fyne.NewSquareSize(fingertip))
}

func (b *button) Tapped(at *fyne.PointEvent) {
	b.ui.phone.Touch()
	b.Button.Tapped(at)
}

func (b *button) FocusGained() {
	b.Button.FocusGained()
	b.ui.reveal(b)
}

func (*button) TypedRune(rune)               {}
func (b *button) KeyDown(key *fyne.KeyEvent) { b.ui.KeyDown(key) }
func (b *button) KeyUp(key *fyne.KeyEvent)   { b.ui.KeyUp(key) }

func (b *button) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeySpace, fyne.KeyReturn, fyne.KeyEnter:
		b.Tapped(nil)
	default:
		b.ui.TypedKey(key)
	}
}

// pressable makes a button of any content.
func (u *ui) pressable(content fyne.CanvasObject, tapped func()) *fyne.Container {
	return container.NewStack(u.quiet("", tapped), content)
}

// link is a card that leads to a page.
func (u *ui) link(icon fyne.Resource, content fyne.CanvasObject, tapped func()) fyne.CanvasObject {
	next := widget.NewIcon(theme.NewColoredResource(theme.NavigateNextIcon(), widgets.ColorMuted))
	row := widgets.Row(widgets.Gap, widget.NewIcon(theme.NewPrimaryThemedResource(icon)), widgets.Grow(content), next)
	return widgets.Surface(u.pressable(widgets.Pad(widgets.Gap, row), tapped))
}

// choice is a check box or a radio button whose label wraps.
type choice struct {
	*fyne.Container
	on    bool
	mark  *widget.Icon
	marks [2]fyne.Resource // off, on
}

// checkbox turns itself on and off, and then calls changed.
func (u *ui) checkbox(label fyne.CanvasObject, on bool, changed func()) (c *choice) {
	return u.choice(theme.CheckButtonIcon(), theme.CheckButtonCheckedIcon(), label, on, func(c *choice) {
		c.set(!c.on)
		changed()
	})
}

func (u *ui) radio(label fyne.CanvasObject, on bool, picked func()) *choice {
	return u.choice(theme.RadioButtonIcon(), theme.RadioButtonCheckedIcon(), label, on, func(*choice) { picked() })
}

func (u *ui) choice(offMark, onMark fyne.Resource, label fyne.CanvasObject, on bool, tapped func(*choice)) *choice {
	c := &choice{mark: widget.NewIcon(offMark),
		marks: [2]fyne.Resource{offMark, theme.NewPrimaryThemedResource(onMark)}}
	c.Container = u.pressable(widgets.Pad(widgets.Tight, widgets.Row(10, sized(24, c.mark), widgets.Grow(label))),
		func() { tapped(c) })
	c.set(on)
	return c
}

func (c *choice) set(on bool) {
	if on == c.on {
		return
	}
	c.on = on
	if on {
		c.mark.SetResource(c.marks[1])
	} else {
		c.mark.SetResource(c.marks[0])
	}
}

type entry struct {
	widget.Entry
	ui       *ui
	keyboard mobile.KeyboardType
}

func (u *ui) entry(keyboard mobile.KeyboardType, text string) *entry {
	e := &entry{ui: u, keyboard: keyboard}
	e.Text, e.CursorColumn, e.Password = text, len(text), keyboard == mobile.PasswordKeyboard
	e.Wrapping = fyne.TextWrap(fyne.TextTruncateClip)
	e.OnSubmitted = func(string) { u.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn}) }
	e.ExtendBaseWidget(e)
	return e
}

func (u *ui) passphrase() *entry { return u.entry(mobile.PasswordKeyboard, "") }

func (u *ui) number(text string) *entry { return u.entry(mobile.NumberKeyboard, text) }

func (e *entry) Keyboard() mobile.KeyboardType { return e.keyboard }

func (e *entry) TypedRune(r rune) {
	e.ui.phone.Touch()
	e.Entry.TypedRune(r)
}

func (e *entry) FocusGained() {
	e.Entry.FocusGained()
	e.ui.reveal(e)
}

func (e *entry) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyEscape, mobile.KeyBack:
		e.ui.TypedKey(key)
	default:
		e.Entry.TypedKey(key)
	}
}
