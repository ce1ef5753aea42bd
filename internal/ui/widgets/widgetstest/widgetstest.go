// Package widgetstest runs a window under Fyne's test driver, and uses it as a person does.
package widgetstest

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"github.com/pulse-qr/pulse-qr/internal/act/glossary"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// Window is a test window whose goroutine is the test's: what fyne.Do is given runs in Drain and Until.
type Window struct {
	fyne.Window
	// Technical lets the window show jargon. Otherwise a test fails on each screen that it sees any on.
	Technical bool

	t     testing.TB
	queue chan func()
}

var jargon = glossary.Jargon()

type queuedApp struct {
	fyne.App
	driver queuedDriver
}

func (a queuedApp) Driver() fyne.Driver { return a.driver }

type queuedDriver struct {
	fyne.Driver
	queue chan func()
	ended <-chan struct{}
}

func (d queuedDriver) DoFromGoroutine(step func(), _ bool) {
	select {
	case d.queue <- step:
	case <-d.ended:
	}
}

// Open makes a new app the current one, and fills a window of it.
func Open(t testing.TB, size fyne.Size, content func(fyne.Window) fyne.CanvasObject) *Window {
	return OpenIn(t, test.NewApp(), size, content)
}

// OpenIn is Open for an app with another driver, which is never run.
func OpenIn(t testing.TB, app fyne.App, size fyne.Size, content func(fyne.Window) fyne.CanvasObject) *Window {
	w := &Window{t: t, queue: make(chan func())}
	app.Settings().SetTheme(widgets.Theme())
	fyne.SetCurrentApp(queuedApp{app, queuedDriver{app.Driver(), w.queue, t.Context().Done()}})
	w.Window = app.NewWindow("Pulse QR")
	w.SetPadded(false)
	w.SetContent(content(w.Window))
	w.Resize(size)
	return w
}

// Drain runs what is queued for Fyne's goroutine, and then measures, as Fyne does before it paints.
func (w *Window) Drain() {
	for {
		select {
		case step := <-w.queue:
			step()
		default:
			for _, object := range All[fyne.CanvasObject](w.Content()) {
				object.MinSize()
			}
			return
		}
	}
}

// Until keeps the window going until done.
func (w *Window) Until(what string, done func() bool) {
	w.t.Helper()
	deadline := time.After(time.Minute)
	for w.Drain(); !done(); w.Drain() {
		select {
		case step := <-w.queue:
			step()
		case <-time.After(5 * time.Millisecond):
		case <-deadline:
			w.t.Fatalf("gave up waiting for %s; the window shows: %s", what, Words(w.Content()))
		}
	}
}

// All finds the visible objects of a type.
func All[T fyne.CanvasObject](root fyne.CanvasObject) (found []T) {
	if !root.Visible() {
		return nil
	}
	if wanted, ok := root.(T); ok {
		found = append(found, wanted)
	}
	var children []fyne.CanvasObject
	switch root := root.(type) {
	case *fyne.Container:
		children = root.Objects
	case fyne.Widget:
		children = test.WidgetRenderer(root).Objects()
	}
	for _, child := range children {
		found = append(found, All[T](child)...)
	}
	return found
}

// Words is every text that is drawn, without spaces, since wrapping drops some.
func Words(root fyne.CanvasObject) string {
	var out strings.Builder
	for _, text := range All[*canvas.Text](root) {
		out.WriteString(text.Text)
	}
	return strings.ReplaceAll(out.String(), " ", "")
}

// Shows reports whether a text is drawn now.
func (w *Window) Shows(text string) bool {
	for _, drawn := range All[*canvas.Text](w.Content()) {
		if !w.Technical && jargon.MatchString(drawn.Text) {
			w.t.Fatalf("the screen says %q, which is not plain words", drawn.Text)
		}
	}
	return strings.Contains(Words(w.Content()), strings.ReplaceAll(text, " ", ""))
}

// Sees waits for each text in turn.
func (w *Window) Sees(texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		w.Until(text, func() bool { return w.Shows(text) })
	}
}

// Tap waits for an enabled widgets.Button with this label, and taps it.
func (w *Window) Tap(label string) {
	w.t.Helper()
	w.Until("the button "+label, func() bool {
		for _, b := range All[*widgets.Button](w.Content()) {
			if b.Text == label && !b.Disabled() {
				test.Tap(b)
				return true
			}
		}
		return false
	})
}

// Key goes to the focus or else the window, as in the desktop's driver.
func (w *Window) Key(name fyne.KeyName) {
	if focused := w.Canvas().Focused(); focused != nil {
		focused.TypedKey(&fyne.KeyEvent{Name: name})
	} else if handler := w.Canvas().OnTypedKey(); handler != nil {
		handler(&fyne.KeyEvent{Name: name})
	}
}

// Type sends text key by key. A line break is Enter.
func (w *Window) Type(text string) {
	for _, r := range text {
		if r == '\n' {
			w.Key(fyne.KeyReturn)
			continue
		} else if r == ' ' {
			w.Key(fyne.KeySpace)
		}
		if focused := w.Canvas().Focused(); focused != nil {
			focused.TypedRune(r)
		} else if handler := w.Canvas().OnTypedRune(); handler != nil {
			handler(r)
		}
	}
}

// Shortcut is a key with Ctrl, or Command on macOS.
func (w *Window) Shortcut(name fyne.KeyName) {
	to, ok := w.Canvas().Focused().(fyne.Shortcutable)
	if !ok {
		to = w.Canvas().(fyne.Shortcutable)
	}
	to.TypedShortcut(&desktop.CustomShortcut{KeyName: name, Modifier: fyne.KeyModifierShortcutDefault})
}
