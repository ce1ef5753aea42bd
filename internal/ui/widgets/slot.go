package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// Slot holds content that is built anew only when what it shows has changed.
type Slot struct {
	widget.BaseWidget
	holder *fyne.Container
	key    any
}

// NewSlot returns an empty Slot.
func NewSlot() *Slot {
	s := &Slot{holder: container.NewStack()}
	s.ExtendBaseWidget(s)
	return s
}

// Set calls build unless key, which must be comparable, is the same as last time. It reports whether it did.
func (s *Slot) Set(key any, build func() fyne.CanvasObject) bool {
	if key == s.key {
		return false
	}
	s.key, s.holder.Objects = key, []fyne.CanvasObject{build()}
	s.Refresh()
	return true
}

// CreateRenderer implements fyne.Widget.
func (s *Slot) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(s.holder) }

// Page is a column of at most this width, in the middle of a scroll.
func Page(width float32, content fyne.CanvasObject) *container.Scroll {
	return container.NewVScroll(container.New(middle{width: width}, content))
}

// Middle puts content of at most this width in the centre of its room.
func Middle(width float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(middle{width: width, centred: true}, content)
}

type middle struct {
	width   float32
	centred bool
}

func (middle) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return objects[0].MinSize().Add(fyne.NewSquareSize(2 * Wide))
}

func (m middle) Layout(objects []fyne.CanvasObject, room fyne.Size) {
	content := objects[0]
	width := max(min(m.width, room.Width-2*Wide), content.MinSize().Width)
	content.Resize(fyne.NewSize(width, content.Size().Height))
	content.Resize(fyne.NewSize(width, content.MinSize().Height))
	top := Wide
	if m.centred {
		top = max(top, (room.Height-content.Size().Height)/2)
	}
	content.Move(whole((room.Width-width)/2, top))
}
