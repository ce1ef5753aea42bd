package widgets

import (
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
)

// The gaps between things.
const (
	Tight float32 = 4
	Gap   float32 = 12
	Wide  float32 = 20
)

// Show shows or hides an object, if that is a change.
func Show(object fyne.CanvasObject, visible bool) {
	switch {
	case visible == object.Visible():
	case visible:
		object.Show()
	default:
		object.Hide()
	}
}

// Enable enables or disables a widget, if that is a change.
func Enable(object fyne.Disableable, enabled bool) {
	switch {
	case enabled != object.Disabled():
	case enabled:
		object.Enable()
	default:
		object.Disable()
	}
}

// Column stacks objects at its full width. Those wrapped in [Grow] share the height left over.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(&line{gap: gap}, objects...)
}

// Row puts objects side by side, centred on its height. Those wrapped in
// [Grow] share the width left over; wrapping text needs that.
func Row(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(&line{gap: gap, across: true}, objects...)
}

// Grow marks an object of a [Row] or [Column] as taking the room left over. With none, it is a spacer.
func Grow(object ...fyne.CanvasObject) *fyne.Container {
	return container.New(growing{layout.NewStackLayout()}, object...)
}

// Pad leaves a margin around an object.
func Pad(margin float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(margin, margin, margin, margin), object)
}

type (
	stack   = fyne.Layout
	growing struct{ stack }
)

func grows(object fyne.CanvasObject) bool {
	c, ok := object.(*fyne.Container)
	if ok {
		_, ok = c.Layout.(growing)
	}
	return ok
}

// line differs from Fyne's boxes in asking for an object's height only once it has its width.
type line struct {
	gap    float32
	across bool
	// The last Layout placed these objects, which asked for this much, in this size.
	laid        []fyne.CanvasObject
	asked, size fyne.Size
}

func visible(objects []fyne.CanvasObject) []fyne.CanvasObject {
	hidden := func(o fyne.CanvasObject) bool { return !o.Visible() }
	if !slices.ContainsFunc(objects, hidden) {
		return objects
	}
	return slices.DeleteFunc(slices.Clone(objects), hidden)
}

func (l *line) MinSize(objects []fyne.CanvasObject) fyne.Size {
	shown := visible(objects)
	// Fyne measures before each paint, but does not always lay out again when an object hides or grows.
	if !l.size.IsZero() && (!slices.Equal(shown, l.laid) || l.measure(shown) != l.asked) {
		l.Layout(objects, l.size)
	}
	if l.size.IsZero() {
		return l.measure(shown)
	}
	return l.asked
}

func (l *line) measure(shown []fyne.CanvasObject) (size fyne.Size) {
	gap := float32(0)
	for _, o := range shown {
		if least := o.MinSize(); l.across {
			size = fyne.NewSize(size.Width+gap+least.Width, max(size.Height, least.Height))
		} else {
			size = fyne.NewSize(max(size.Width, least.Width), size.Height+gap+least.Height)
		}
		gap = l.gap
	}
	return size
}

func (l *line) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	shown := visible(objects)
	l.laid, l.size = slices.Clone(shown), size
	growers := float32(0)
	for _, o := range shown {
		if grows(o) {
			growers++
		}
		if !l.across {
			o.Resize(fyne.NewSize(size.Width, o.Size().Height))
		}
	}
	spare, at := size.Subtract(l.measure(shown)), float32(0)
	for _, o := range shown {
		own := o.MinSize()
		if grows(o) {
			own = own.AddWidthHeight(max(spare.Width, 0)/growers, max(spare.Height, 0)/growers)
		}
		if l.across {
			o.Resize(fyne.NewSize(own.Width, o.Size().Height))
			height := o.MinSize().Height
			o.Resize(fyne.NewSize(own.Width, height))
			o.Move(whole(at, (size.Height-height)/2))
			at += own.Width + l.gap
		} else {
			o.Resize(fyne.NewSize(size.Width, own.Height))
			o.Move(whole(0, at))
			at += own.Height + l.gap
		}
	}
	l.asked = l.measure(shown)
}

// whole is a position on the pixel grid of an unscaled screen. Off it, text is blurred.
func whole(x, y float32) fyne.Position {
	return fyne.NewPos(float32(math.Round(float64(x))), float32(math.Round(float64(y))))
}
