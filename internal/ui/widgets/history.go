package widgets

import (
	"errors"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

const (
	pageSize  = 32
	pagesKept = 16
)

// Summary is a record's row in a History. Its texts must be safe to show.
type Summary struct {
	Title, Detail, Badge string
	Tone                 Tone
}

// History lists records numbered from 1, newest first. It reads only the pages in view.
type History[T any] struct {
	widget.List
	read  func(first, last int64) ([]T, error)
	count int64
	pages map[int64][]T
}

// NewHistory returns an empty History. read gives the records first to last,
// oldest first; open gets the one that is tapped, or chosen with Enter.
func NewHistory[T any](read func(first, last int64) ([]T, error), summarize func(T) Summary, open func(T)) *History[T] {
	h := &History[T]{read: read, pages: map[int64][]T{}}
	h.Length = func() int { return int(h.count) }
	h.CreateItem = func() fyne.CanvasObject { return newHistoryRow() }
	h.UpdateItem = func(row widget.ListItemID, item fyne.CanvasObject) {
		record, err := h.record(row)
		summary := Summary{Title: "This entry cannot be read", Detail: Problem(err), Badge: "ERROR", Tone: Bad}
		if err == nil {
			summary = summarize(record)
		}
		item.(*historyRow).set(summary)
	}
	h.OnSelected = func(row widget.ListItemID) {
		h.Unselect(row)
		if record, err := h.record(row); err == nil {
			open(record)
		}
	}
	h.ExtendBaseWidget(h)
	return h
}

// SetCount says how many records there are.
func (h *History[T]) SetCount(count int64) {
	if count != h.count {
		h.count = count
		h.Reload()
	}
}

// Reload reads the records in view again.
func (h *History[T]) Reload() {
	clear(h.pages)
	h.Refresh()
}

// Press opens the row that has the focus.
func (h *History[T]) Press() { h.List.TypedKey(&fyne.KeyEvent{Name: fyne.KeySpace}) }

// TypedRune leaves text to the window, as a Button does.
func (h *History[T]) TypedRune(r rune) { passRune(h, r) }

// TypedKey moves by rows and by screens, and leaves other keys to the window.
func (h *History[T]) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyUp, fyne.KeyDown:
		h.List.TypedKey(key)
	case fyne.KeyPageUp, fyne.KeyPageDown:
		step := &fyne.KeyEvent{Name: fyne.KeyDown}
		if key.Name == fyne.KeyPageUp {
			step.Name = fyne.KeyUp
		}
		const rowsAScreen = 8
		for range rowsAScreen {
			h.List.TypedKey(step)
		}
	default:
		if !passKey(h, key) && (key.Name == fyne.KeySpace || key.Name == fyne.KeyReturn) {
			h.Press()
		}
	}
}

func (h *History[T]) record(row int) (record T, err error) {
	index := h.count - 1 - int64(row)
	start := index / pageSize * pageSize
	page, ok := h.pages[start]
	if !ok {
		page, err = h.read(start+1, min(start+pageSize, h.count))
		if err != nil {
			return record, err
		}
		if len(h.pages) == pagesKept {
			clear(h.pages)
		}
		h.pages[start] = page
	}
	if index < 0 || index-start >= int64(len(page)) {
		return record, errors.New("it is missing from the history")
	}
	return page[index-start], nil
}

type historyRow struct {
	widget.BaseWidget
	title, detail *Text
	badge         *Note
}

func newHistoryRow() *historyRow {
	r := &historyRow{title: Strong("").Clipped(), detail: Caption("").Clipped(), badge: NewBadge()}
	r.ExtendBaseWidget(r)
	return r
}

func (r *historyRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(Pad(8, Row(Gap, Grow(Column(0, r.title, r.detail)), r.badge)))
}

func (r *historyRow) set(s Summary) {
	// Measuring text is slow, so cut off first what no row has room for.
	clip := func(text string) string {
		const most = 160
		count := 0
		for at := range text {
			count++
			if count > most {
				return text[:at] + "…"
			}
		}
		return text
	}
	r.title.Set(clip(s.Title))
	r.detail.Set(clip(s.Detail))
	r.badge.Set(s.Tone, s.Badge)
}
