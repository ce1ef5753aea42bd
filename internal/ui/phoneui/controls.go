package phoneui

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/mobile"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// fingertip is the least side of anything that can be tapped.
const fingertip = 48

// control is anything that can be tapped. A drag that begins on one scrolls the page.
type control struct {
	widgets.Button
	ui   *ui
	self fyne.Widget // what Fyne knows it as
}

func (c *control) extend(self fyne.Widget) {
	c.self = self
	c.ExtendBaseWidget(self)
}

// button is a control that takes a tap only from a finger that came down on it.
// Fyne taps whatever lies under a finger as it lifts, wherever that finger began.
type button struct {
	control
	touchedAt time.Time
}

func (b *button) TouchDown(*mobile.TouchEvent)   { b.touchedAt = time.Now() }
func (b *button) TouchCancel(*mobile.TouchEvent) { b.touchedAt = time.Time{} }
func (*button) TouchUp(*mobile.TouchEvent)       {}

func (b *button) Tapped(at *fyne.PointEvent) {
	if !byTouch() || time.Since(b.touchedAt) < longestTap {
		b.touchedAt = time.Time{}
		b.control.Tapped(at)
	}
}

func (u *ui) button(importance widget.Importance, label string, tapped func()) *button {
	b := &button{control: control{ui: u}}
	b.Text, b.Importance, b.OnTapped = label, importance, tapped
	b.extend(b)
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

func (c *control) MinSize() fyne.Size {
	return c.Button.MinSize().Max(fyne.NewSquareSize(fingertip))
}

func (c *control) Tapped(at *fyne.PointEvent) {
	c.ui.phone.Touch()
	c.Button.Tapped(at)
}

func (c *control) FocusGained() {
	c.Button.FocusGained()
	c.ui.reveal(c.self)
}

func (*control) TypedRune(rune)               {}
func (c *control) KeyDown(key *fyne.KeyEvent) { c.ui.KeyDown(key) }
func (c *control) KeyUp(key *fyne.KeyEvent)   { c.ui.KeyUp(key) }

func (c *control) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeySpace, fyne.KeyReturn, fyne.KeyEnter:
		c.Tapped(nil)
	default:
		c.ui.TypedKey(key)
	}
}

// pressable makes a button of any content.
func (u *ui) pressable(content fyne.CanvasObject, tapped func()) *fyne.Container {
	c := &control{ui: u}
	c.Importance, c.OnTapped = widget.LowImportance, tapped
	c.extend(c)
	return container.NewStack(c, content)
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
	e.ui.holdStill()
	e.ui.reveal(e)
}

func (e *entry) FocusLost() {
	e.Entry.FocusLost()
	e.ui.holdStill()
}

func (e *entry) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyEscape, mobile.KeyBack:
		e.ui.TypedKey(key)
	default:
		e.Entry.TypedKey(key)
	}
}
