//go:build mobile

package phoneui

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"
	"unsafe"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
)

// Fyne exports no way into its mobile canvas, so these name the methods that its driver calls.

//go:linkname tapDown fyne.io/fyne/v2/internal/driver/mobile.(*canvas).tapDown
func tapDown(canvas unsafe.Pointer, at fyne.Position, id int)

//go:linkname tapMove fyne.io/fyne/v2/internal/driver/mobile.(*canvas).tapMove
func tapMove(canvas unsafe.Pointer, at fyne.Position, id int, drag func(fyne.Draggable, *fyne.DragEvent))

//go:linkname tapUp fyne.io/fyne/v2/internal/driver/mobile.(*canvas).tapUp
func tapUp(canvas unsafe.Pointer, at fyne.Position, id int, tap func(fyne.Tappable, *fyne.PointEvent),
	hold func(fyne.SecondaryTappable, *fyne.PointEvent), twice func(fyne.DoubleTappable, *fyne.PointEvent),
	drag func(fyne.Draggable, *fyne.DragEvent))

var portrait, landscape = fyne.NewSize(360, 740), fyne.NewSize(740, 360)

// glass sends touches to the app through the real mobile canvas.
type glass struct {
	*hand
	canvas  unsafe.Pointer
	android bool
	fingers map[int]fyne.Position
	// coast is what Fyne's driver still has to send after a flick.
	coast []func()
}

func onGlass(t *testing.T, h *hand) *glass {
	t.Setenv("HOME", t.TempDir())
	h.window = widgetstest.OpenIn(t, app.NewWithID("test"), portrait, func(w fyne.Window) fyne.CanvasObject {
		return Content(t.Context(), w, h.Phone)
	})
	h.ui = h.window.Content().(*ui)
	return &glass{hand: h, canvas: reflect.ValueOf(h.window.Canvas()).UnsafePointer(), fingers: map[int]fyne.Position{}}
}

// report is Android sending every finger with each event. iOS sends only the one that changed.
func (g *glass) report(changed int, send func()) {
	for id := range 3 {
		at, down := g.fingers[id]
		if id == changed {
			send()
		} else if down && g.android {
			tapMove(g.canvas, at, id, fyne.Draggable.Dragged)
		}
	}
}

func (g *glass) down(id int, at fyne.Position) {
	g.fingers[id] = at
	g.report(id, func() { tapDown(g.canvas, at, id) })
}

func (g *glass) move(id int, dx, dy float32, steps int) {
	for range steps {
		g.fingers[id] = g.fingers[id].AddXY(dx/float32(steps), dy/float32(steps))
		g.report(id, func() { tapMove(g.canvas, g.fingers[id], id, fyne.Draggable.Dragged) })
	}
}

func (g *glass) up(id int) {
	g.report(id, func() {
		tapUp(g.canvas, g.fingers[id], id, fyne.Tappable.Tapped, fyne.SecondaryTappable.TappedSecondary,
			fyne.DoubleTappable.DoubleTapped, g.flick)
	})
	delete(g.fingers, id)
}

func (g *glass) flick(target fyne.Draggable, e *fyne.DragEvent) {
	g.rest()
	for abs(e.Dragged.DX) > 2 || abs(e.Dragged.DY) > 2 {
		e.Dragged = fyne.NewDelta(e.Dragged.DX*0.92, e.Dragged.DY*0.92)
		step := *e
		g.coast = append(g.coast, func() { target.Dragged(&step) })
	}
	g.coast = append(g.coast, target.DragEnd)
	g.coast[0]()
	g.coast = g.coast[1:]
}

func (g *glass) rest() {
	for _, step := range g.coast {
		step()
	}
	g.coast = nil
}

// cancel is the system taking the touches: a move on Android, and nothing at all on iOS.
func (g *glass) cancel() {
	g.report(-1, nil)
	clear(g.fingers)
}

func (g *glass) place(object fyne.CanvasObject, x, y float32) fyne.Position {
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(object).AddXY(x, y)
}

func (g *glass) track(x, y float32) fyne.Position { return g.place(g.ui.shown.slider, x, y) }

func (g *glass) grip(id int) { g.down(id, g.track(30, 30)) }

func (g *glass) on(label string) fyne.Position { return g.place(g.button(label).self, 40, 20) }

var palm = fyne.NewPos(352, 300)

var accidents = map[string]func(*glass){
	"a nudge beside a resting palm": func(g *glass) {
		g.down(0, palm)
		g.grip(1)
		g.move(1, 6, 0, 1)
		g.move(1, 1, 0, 1)
	},
	"another finger's swipe": func(g *glass) {
		g.grip(0)
		g.down(1, g.track(0, -20))
		g.move(0, 6, 0, 1)
		g.move(1, 300, 0, 20)
	},
	"a flick": func(g *glass) {
		g.grip(0)
		g.move(0, 140, 0, 2)
		g.up(0)
	},
	"one leap to the end": func(g *glass) {
		g.grip(0)
		g.move(0, 5, 0, 1)
		g.move(0, 250, 0, 1)
	},
	"a slide from the middle": func(g *glass) {
		g.down(0, g.track(120, 30))
		g.move(0, 200, 0, 20)
	},
	"a stroke after a cancel": func(g *glass) {
		g.grip(0)
		g.move(0, 190, 0, 10)
		g.cancel()
		g.down(0, g.track(220, -10))
		g.move(0, 0, 14, 1)
		g.move(0, 60, 0, 6)
	},
	"a finger that inherits the lifted one's number": func(g *glass) {
		g.grip(0)
		g.down(1, g.track(275, -5))
		g.move(0, 150, 0, 5)
		g.up(0)
		tapMove(g.canvas, g.track(275, 5), 0, fyne.Draggable.Dragged)
	},
	"a rotation midway": func(g *glass) {
		g.grip(0)
		g.move(0, 100, 0, 5)
		g.window.Resize(landscape)
		g.move(0, 600, 0, 20)
		g.window.Resize(portrait)
	},
	"turned axes": func(g *glass) {
		g.grip(0)
		g.move(0, 150, 0, 5)
		g.move(0, 100, -400, 1)
	},
	"a finger that slips on to Deny": func(g *glass) {
		g.down(0, g.on("Deny").SubtractXY(0, 24))
		g.move(0, 0, 24, 1)
		g.up(0)
	},
}

func TestTouchesThatWereNotMeantSignNothing(t *testing.T) {
	g := onGlass(t, ready(t))
	g.pay("1")
	g.ui.shownAt = time.Time{}
	if knob := g.track(0, 0).X; knob < 38 {
		t.Errorf("the knob can be gripped %v from the edge", knob)
	}
	for _, g.android = range []bool{true, false} {
		for name, accident := range accidents {
			accident(g)
			g.cancel()
			g.rest()
			g.undecided(name)
		}
	}
	g.down(0, g.on("Deny"))
	g.up(0)
	if stage := g.Phone.Views.Get().Act.Stage; stage != phone.Denied {
		t.Errorf("a tap on Deny left the act at stage %v", stage)
	}
}

func TestTouchesAtRandomNeverSignWithoutCrossingTheTrack(t *testing.T) {
	g := onGlass(t, ready(t))
	g.pay("1")
	g.ui.shown.slider.slid = func() { t.Fatal("signed, though no finger went far") }
	g.button("Deny").Disable()
	random := rand.New(rand.NewPCG(1, 2))
	between := func(least, most int) float32 { return float32(least + random.IntN(most-least)) }
	var travelled [3]float32
	for range 20_000 {
		id := random.IntN(3)
		_, isDown := g.fingers[id]
		switch dx, choice := between(-10, 60), random.IntN(12); {
		case !isDown:
			g.down(id, g.track(between(0, 280), between(-30, 60)))
			travelled[id] = 0
		case choice == 0:
			g.cancel()
			g.android = !g.android
		case choice == 1, travelled[id]+dx > 165:
			g.up(id)
		default:
			g.move(id, dx, between(-8, 9), 1)
			travelled[id] += dx
		}
	}
}

var slides = map[string]func(*glass){
	"slow": func(g *glass) {
		g.grip(0)
		g.move(0, 240, 0, 480)
	},
	"quick": func(g *glass) {
		g.grip(0)
		g.move(0, 240, 0, 2)
	},
	"in an arc": func(g *glass) {
		g.grip(0)
		g.move(0, 120, -60, 10)
		g.move(0, 120, 30, 10)
	},
	"beside a palm": func(g *glass) {
		g.down(1, palm)
		g.grip(0)
		g.move(0, 240, 0, 20)
	},
	"as a palm lands": func(g *glass) {
		g.grip(0)
		g.move(0, 99, 0, 9)
		g.down(1, palm)
		g.move(0, 141, 0, 9)
	},
	"after a cancel": func(g *glass) {
		g.grip(0)
		g.move(0, 90, 0, 9)
		g.cancel()
		g.grip(0)
		g.move(0, 240, 0, 9)
	},
	"after a flick": func(g *glass) {
		accidents["a flick"](g)
		g.grip(0)
		g.move(0, 120, 0, 9)
		g.rest()
		g.move(0, 120, 0, 9)
	},
}

func TestTouchesThatWereMeantSign(t *testing.T) {
	g := onGlass(t, ready(t))
	pending := g.pay("1")
	s := g.ui.shown.slider
	approve := s.slid
	for _, g.android = range []bool{true, false} {
		for name, slide := range slides {
			signed := 0
			s.slid = func() { signed++ }
			slide(g)
			g.up(0)
			g.cancel()
			g.rest()
			if signed != 1 {
				t.Errorf("a slide, %s, signed %d times (Android: %v)", name, signed, g.android)
			}
		}
	}
	s.slid = approve
	slides["slow"](g)
	g.ends(pending, outcome.Allow)
}

func TestTouchOnAButtonAboveTheKeyboardLandsOnIt(t *testing.T) {
	g := onGlass(t, ready(t))
	g.ui.open(g.ui.changePassphrase())
	tapped := false
	g.button("Change passphrase").OnTapped = func() { tapped = true }
	aboveKeyboard := fyne.NewSize(360, 420)
	g.window.Canvas().Focus(widgetstest.All[*entry](g.ui)[0])
	g.window.Resize(aboveKeyboard)
	g.window.Until("room for the keyboard", func() bool { return g.ui.Size() == aboveKeyboard })

	g.down(0, g.on("Change passphrase"))
	g.window.Resize(portrait) // the keyboard goes as the finger comes down
	g.up(0)
	if !tapped {
		t.Error("the tap missed its button")
	}
	g.window.Until("the whole screen", func() bool { return g.ui.Size() == portrait })
}
