package widgets

import (
	"cmp"
	"errors"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/history"
)

const recordsKept = 256

var errMissing = errors.New("it is missing from the history")

// Summary is a record's row in a History. Its texts must be safe to show.
type Summary struct {
	Title, Detail, Badge string
	Tone                 Tone
}

// History lists records numbered from 1, newest first. It reads only those in view.
type History[T any] struct {
	widget.List
	read    func(first, last int64) ([]T, error)
	matches history.Matches
	records map[int64]T
	// current is the keyboard's row, which is shown only while marked.
	current int
	marked  bool
}

// NewHistory returns an empty History. read gives the records first to last,
// oldest first; open gets the one that is tapped, or chosen with Enter.
func NewHistory[T any](read func(first, last int64) ([]T, error), summarize func(T) Summary, open func(T)) *History[T] {
	h := &History[T]{read: read, records: map[int64]T{}}
	h.Length = func() int { return h.matches.Len() }
	h.CreateItem = func() fyne.CanvasObject { return newHistoryRow() }
	h.UpdateItem = func(row widget.ListItemID, item fyne.CanvasObject) {
		record, err := h.record(row)
		summary := Summary{Title: "This entry cannot be read", Detail: Problem(err), Badge: "Error", Tone: Bad}
		if err == nil {
			summary = summarize(record)
		}
		item.(*historyRow).set(summary, h.marked && row == h.current)
	}
	h.OnSelected = func(row widget.ListItemID) {
		h.Unselect(row)
		h.current = row
		if record, err := h.record(row); err == nil {
			open(record)
		}
	}
	h.ExtendBaseWidget(h)
	return h
}

// SetMatches says which records to list, and reads those in view again.
func (h *History[T]) SetMatches(matches history.Matches) {
	h.matches, h.current = matches, max(0, min(h.current, matches.Len()-1))
	clear(h.records)
	h.Refresh()
}

// Press opens the keyboard's row.
func (h *History[T]) Press() { h.Select(h.current) }

// FocusGained implements fyne.Focusable.
func (h *History[T]) FocusGained() {
	h.marked = true
	h.Refresh()
}

// FocusLost implements fyne.Focusable.
func (h *History[T]) FocusLost() {
	h.marked = false
	h.Refresh()
}

// TypedRune leaves text to the window, as a Button does.
func (h *History[T]) TypedRune(r rune) { passRune(h, r) }

// TypedKey leaves the keys that do not move to the window.
func (h *History[T]) TypedKey(key *fyne.KeyEvent) {
	if !h.MoveByKey(key.Name) && !passKey(h, key) && (key.Name == fyne.KeySpace || key.Name == fyne.KeyReturn) {
		h.Press()
	}
}

// MoveByKey moves by rows, by screens and to either end. It reports whether the key is one of those.
func (h *History[T]) MoveByKey(key fyne.KeyName) bool {
	const rowsAScreen = 8
	row, moves := map[fyne.KeyName]int{
		fyne.KeyUp: h.current - 1, fyne.KeyPageUp: h.current - rowsAScreen, fyne.KeyHome: 0,
		fyne.KeyDown: h.current + 1, fyne.KeyPageDown: h.current + rowsAScreen, fyne.KeyEnd: h.Length() - 1,
	}[key]
	if moves {
		h.marked = true
		h.moveTo(row)
	}
	return moves
}

// moveTo moves the keyboard's row. Fyne's own cannot jump, so the list keeps and marks one itself.
func (h *History[T]) moveTo(row int) {
	h.current = max(0, min(row, h.Length()-1))
	h.ScrollTo(h.current)
	h.Refresh()
}

func (h *History[T]) record(row int) (record T, err error) {
	if row >= h.matches.Len() {
		return record, errMissing
	}
	number := h.matches.Number(row)
	if record, ok := h.records[number]; ok {
		return record, nil
	}
	found, err := h.read(number, number)
	if err != nil || len(found) == 0 {
		return record, cmp.Or(err, errMissing)
	}
	if len(h.records) == recordsKept {
		clear(h.records)
	}
	h.records[number] = found[0]
	return found[0], nil
}

type historyRow struct {
	widget.BaseWidget
	title, detail *Text
	badge         *Note
	mark          *Panel
}

func newHistoryRow() *historyRow {
	r := &historyRow{title: Strong("").Clipped(), detail: Caption("").Clipped(), badge: NewBadge()}
	r.badge.Set(Good, " ") // a hidden badge would not count towards the height of the rows
	r.mark = Tint(Accent, 8, Grow())
	r.ExtendBaseWidget(r)
	return r
}

func (r *historyRow) CreateRenderer() fyne.WidgetRenderer {
	// The title has the whole width, so that a narrow screen still shows the payee.
	texts := Column(0, r.title, Row(Gap, Grow(r.detail), r.badge))
	return widget.NewSimpleRenderer(container.NewStack(r.mark, Pad(8, texts)))
}

func (r *historyRow) set(s Summary, marked bool) {
	Show(r.mark, marked)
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
