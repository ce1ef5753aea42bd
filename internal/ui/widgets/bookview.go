package widgets

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/reading"
)

// BookView scrolls through a book. It counts from the row at its top and never measures
// the whole, so it is as smooth at 4 MiB as at a page, and has no height too great for a float32.
type BookView struct {
	widget.BaseWidget
	// OnShown is called with what is in view, when that may have changed.
	OnShown func(reading.Span)

	book  *reading.Book
	found reading.Span
	set   typesetter
	// top is the first row in view, and hidden how much of it lies above the edge.
	top    spot
	hidden float32
	shown  reading.Span
	// sought, if set, is where to go once the view has a size.
	sought *reading.Place

	blocks map[int][]bookRow // a few, near the top
	drawn  map[spot]fyne.CanvasObject
	rows   *fyne.Container
	thumb  *thumb
}

type spot struct{ block, row int }

// NewBookView returns a view of the book's start.
func NewBookView(book *reading.Book) *BookView {
	v := &BookView{book: book, rows: container.NewWithoutLayout(), OnShown: func(reading.Span) {}}
	v.thumb = &thumb{view: v}
	v.thumb.ExtendBaseWidget(v.thumb)
	v.ExtendBaseWidget(v)
	return v
}

// Shown is what is in view.
func (v *BookView) Shown() reading.Span { return v.shown }

func (v *BookView) rowsOf(block int) []bookRow {
	const mostBlocks = 32
	if v.blocks[block] == nil {
		if len(v.blocks) >= mostBlocks || v.blocks == nil {
			v.blocks = map[int][]bookRow{}
		}
		v.blocks[block] = v.set.rows(v.book.Lines(block, v.found))
	}
	return v.blocks[block]
}

func (v *BookView) rowAt(s spot) bookRow { return v.rowsOf(s.block)[s.row] }

func (v *BookView) after(s spot) (next spot, exists bool) {
	if s.row+1 < len(v.rowsOf(s.block)) {
		return spot{s.block, s.row + 1}, true
	}
	return spot{s.block + 1, 0}, s.block+1 < v.book.Blocks()
}

// settle moves the top to the row that the hidden distance leads to.
func (v *BookView) settle() {
	for v.hidden < 0 && v.top != (spot{}) {
		v.top.row--
		if v.top.row < 0 {
			v.top = spot{v.top.block - 1, len(v.rowsOf(v.top.block-1)) - 1}
		}
		v.hidden += v.rowAt(v.top).height
	}
	v.hidden = max(v.hidden, 0)
	for next, exists := v.after(v.top); exists && v.hidden >= v.rowAt(v.top).height; next, exists = v.after(next) {
		v.top, v.hidden = next, v.hidden-v.rowAt(v.top).height
	}
}

// inView calls visit for each row that shows, and returns how far down the last one ends.
func (v *BookView) inView(visit func(at spot, y float32)) (bottom float32) {
	bottom = -v.hidden
	for at, exists := v.top, true; exists && bottom < v.Size().Height; at, exists = v.after(at) {
		visit(at, bottom)
		bottom += v.rowAt(at).height
	}
	return bottom
}

// ScrollBy moves down by a distance, or up if it is negative.
func (v *BookView) ScrollBy(distance float32) {
	if v.set.width <= 0 || v.Size().Height <= 0 {
		return
	}
	v.hidden += distance
	v.settle()
	if empty := v.Size().Height - v.inView(func(spot, float32) {}); empty > 0 {
		v.hidden -= empty
		v.settle()
	}
	v.draw()
}

// JumpTo brings a place to the top, or as near as the book's end allows.
func (v *BookView) JumpTo(place reading.Place) {
	if v.set.width <= 0 {
		v.sought = &place
		return
	}
	block := v.book.BlockAt(place)
	rows := v.rowsOf(block)
	row := slices.IndexFunc(rows, func(r bookRow) bool { return r.To > place || r.From == place })
	if row < 0 {
		row = len(rows) - 1
	}
	v.top, v.hidden = spot{block, row}, 0
	v.ScrollBy(0)
}

// ShowMatch marks what a search found, and brings it into view below a little of what precedes it.
func (v *BookView) ShowMatch(found reading.Span) {
	v.found, v.blocks, v.drawn = found, nil, nil
	if found == (reading.Span{}) || v.set.width <= 0 {
		v.ScrollBy(0)
		return
	}
	block := v.book.BlockAt(found.From)
	v.top, v.hidden = spot{block, max(0, slices.IndexFunc(v.rowsOf(block), bookRow.HasMatch))}, 0
	v.ScrollBy(-v.Size().Height / 4)
}

// ScrollByKey obeys the arrows, the page keys, Space, Home and End.
func (v *BookView) ScrollByKey(key fyne.KeyName) {
	switch line, page := 3*codeFace.height, v.Size().Height-2*codeFace.height; key {
	case fyne.KeyDown:
		v.ScrollBy(line)
	case fyne.KeyUp:
		v.ScrollBy(-line)
	case fyne.KeyPageDown, fyne.KeySpace:
		v.ScrollBy(page)
	case fyne.KeyPageUp:
		v.ScrollBy(-page)
	case fyne.KeyHome:
		v.JumpTo(0)
	case fyne.KeyEnd:
		v.JumpTo(v.book.End())
	}
}

// Scrolled implements fyne.Scrollable, which also makes Fyne clip the rows.
func (v *BookView) Scrolled(event *fyne.ScrollEvent) { v.ScrollBy(-event.Scrolled.DY) }

// Dragged implements fyne.Draggable.
func (v *BookView) Dragged(event *fyne.DragEvent) { v.ScrollBy(-event.Dragged.DY) }

// DragEnd implements fyne.Draggable.
func (*BookView) DragEnd() {}

func (v *BookView) draw() {
	before := v.drawn
	v.drawn, v.rows.Objects = map[spot]fyne.CanvasObject{}, nil
	v.shown.From = v.rowAt(v.top).From
	v.inView(func(at spot, y float32) {
		row, object := v.rowAt(at), before[at]
		if object == nil {
			object = container.NewWithoutLayout(v.set.draw(row)...)
			object.Resize(fyne.NewSize(v.set.width, row.height))
		}
		object.Move(whole(0, y))
		v.drawn[at], v.rows.Objects, v.shown.To = object, append(v.rows.Objects, object), row.To
	})
	v.thumb.follow()
	canvas.Refresh(v)
	v.OnShown(v.shown)
}

// fit keeps the place when the width changes.
func (v *BookView) fit(size fyne.Size) {
	v.rows.Resize(size)
	set := typesetter{v, size.Width}
	if set == v.set || size.Width <= 0 || size.Height <= 0 {
		matchShowed := v.found.To > v.shown.From && v.found.From < v.shown.To
		v.ScrollBy(0)
		if matchShowed && v.found.From >= v.shown.To { // as when a keyboard comes up
			v.ShowMatch(v.found)
		}
		return
	}
	place := v.shown.From
	if v.sought != nil {
		place, v.sought = *v.sought, nil
	}
	v.set, v.blocks, v.drawn = set, nil, nil
	v.JumpTo(place)
}

// CreateRenderer implements fyne.Widget.
func (v *BookView) CreateRenderer() fyne.WidgetRenderer { return bookRenderer{v} }

type bookRenderer struct{ view *BookView }

func (r bookRenderer) Layout(size fyne.Size) { r.view.fit(size) }
func (bookRenderer) MinSize() fyne.Size      { return fyne.NewSquareSize(32) }
func (bookRenderer) Destroy()                {}

func (r bookRenderer) Objects() []fyne.CanvasObject {
	return []fyne.CanvasObject{r.view.rows, r.view.thumb}
}

// Refresh follows a change of theme.
func (r bookRenderer) Refresh() {
	r.view.drawn = nil
	r.view.thumb.Refresh()
	r.view.fit(r.view.Size())
}

// thumb shows how far down the view is, and drags it anywhere.
type thumb struct {
	widget.BaseWidget
	view *BookView
	// pulled is where a drag has taken it, which a row's edge must not round away.
	pulled   float32
	dragging bool
}

var thumbSize = fyne.NewSize(24, 48)

func (t *thumb) travel() float32 { return max(1, t.view.Size().Height-thumbSize.Height) }

func (t *thumb) follow() {
	v := t.view
	unseen := v.book.End() - (v.shown.To - v.shown.From)
	t.Hidden = unseen <= 0
	t.Resize(thumbSize)
	t.Move(whole(v.Size().Width-thumbSize.Width, t.travel()*float32(v.shown.From)/float32(max(unseen, 1))))
}

func (t *thumb) Dragged(event *fyne.DragEvent) {
	if !t.dragging {
		t.pulled, t.dragging = t.Position().Y, true
	}
	t.pulled += event.Dragged.DY
	v, share := t.view, min(max(t.pulled/t.travel(), 0), 1)
	if share == 1 {
		v.JumpTo(v.book.End())
	} else {
		v.JumpTo(reading.Place(share * float32(v.book.End()-(v.shown.To-v.shown.From))))
	}
}

func (t *thumb) DragEnd() { t.dragging = false }

func (t *thumb) CreateRenderer() fyne.WidgetRenderer {
	bar := Fill(theme.ColorNameInputBorder, container.NewGridWrap(fyne.NewSize(4, thumbSize.Height-4)))
	bar.radius = 2
	return widget.NewSimpleRenderer(Pad(2, Row(0, Grow(), bar)))
}
