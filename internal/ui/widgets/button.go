package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Button is a button with a ring while it has the focus. If its window has key
// handlers, they get its keys: a scanner that types must not press it.
type Button struct {
	widget.Button
	focused bool
}

// NewButton returns a Button. icon may be nil.
func NewButton(label string, icon fyne.Resource, tapped func()) *Button {
	b := &Button{}
	b.Text, b.Icon, b.OnTapped = label, icon, tapped
	b.ExtendBaseWidget(b)
	return b
}

// As gives b an importance, and returns it.
func (b *Button) As(importance widget.Importance) *Button {
	if importance != b.Importance {
		b.Importance = importance
		b.Refresh()
	}
	return b
}

// Set changes the label and the icon.
func (b *Button) Set(label string, icon fyne.Resource) {
	if label != b.Text {
		b.Text, b.Icon = label, icon
		b.Refresh()
	}
}

// Press is a tap from the keyboard.
func (b *Button) Press() { b.Tapped(nil) }

// FocusGained implements fyne.Focusable.
func (b *Button) FocusGained() {
	b.focused = true
	b.Refresh()
	// Fyne keeps Tab to itself, and does not scroll to where it led.
	passKey(b, &fyne.KeyEvent{Name: fyne.KeyTab})
}

// FocusLost implements fyne.Focusable.
func (b *Button) FocusLost() {
	b.focused = false
	b.Refresh()
}

// TypedRune implements fyne.Focusable.
func (b *Button) TypedRune(r rune) { passRune(b, r) }

// TypedKey implements fyne.Focusable.
func (b *Button) TypedKey(key *fyne.KeyEvent) {
	if !passKey(b, key) && (key.Name == fyne.KeySpace || key.Name == fyne.KeyReturn) {
		b.Press()
	}
}

func passRune(from fyne.CanvasObject, r rune) {
	if c := fyne.CurrentApp().Driver().CanvasForObject(from); c != nil && c.OnTypedRune() != nil {
		c.OnTypedRune()(r)
	}
}

// passKey gives a key to the window's handler, and reports whether there is one.
func passKey(from fyne.CanvasObject, key *fyne.KeyEvent) bool {
	c := fyne.CurrentApp().Driver().CanvasForObject(from)
	if c == nil || c.OnTypedKey() == nil {
		return false
	}
	c.OnTypedKey()(key)
	return true
}

// CreateRenderer implements fyne.Widget.
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	r := &buttonRenderer{
		WidgetRenderer: b.Button.CreateRenderer(),
		button:         b,
		ring:           &canvas.Rectangle{StrokeWidth: 2, CornerRadius: 10},
	}
	r.paint()
	return r
}

type buttonRenderer struct {
	fyne.WidgetRenderer
	button *Button
	ring   *canvas.Rectangle
}

func (r *buttonRenderer) Objects() []fyne.CanvasObject {
	return append([]fyne.CanvasObject{r.ring}, r.WidgetRenderer.Objects()...)
}

func (r *buttonRenderer) Layout(size fyne.Size) {
	const reach = 3
	r.WidgetRenderer.Layout(size)
	r.ring.Move(fyne.NewSquareOffsetPos(-reach))
	r.ring.Resize(size.Add(fyne.NewSquareSize(2 * reach)))
}

func (r *buttonRenderer) Refresh() {
	r.paint()
	r.ring.Refresh()
	r.WidgetRenderer.Refresh()
}

func (r *buttonRenderer) paint() {
	r.ring.StrokeColor, r.ring.Hidden = theme.ColorForWidget(theme.ColorNameForeground, r.button), !r.button.focused
}
