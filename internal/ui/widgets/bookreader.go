package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/reading"
)

// BookControls are an app's own buttons and field, which follow its rules for touches and keys.
type BookControls struct {
	Button func(label string, icon fyne.Resource, tapped func()) fyne.CanvasObject
	// Field is the widget to search in, and Entry the entry that it extends.
	Field fyne.Widget
	Entry *widget.Entry
	// Focus gives the keys to a field, or with nil back to the app.
	Focus func(fyne.Focusable)
	// Leave is called for the way back.
	Leave func()
}

// BookReader is a screen for a book: its text, a list of files to jump by, and a search.
type BookReader struct {
	*fyne.Container
	View *BookView
	// OnShown is called with what is in view, when that has changed.
	OnShown func(reading.Span)

	book      *reading.Book
	controls  BookControls
	contents  *widget.List
	searchBar *fyne.Container
	status    *Text
	search    reading.Search
}

// NewBookReader returns a reader at the book's start. Any notes go under the text.
func NewBookReader(book *reading.Book, controls BookControls, notes ...fyne.CanvasObject) *BookReader {
	r := &BookReader{View: NewBookView(book), OnShown: func(reading.Span) {}, book: book, controls: controls}
	title, position := Strong("").Clipped(), Caption("").Clipped()
	var last reading.Span
	r.View.OnShown = func(shown reading.Span) {
		if shown != last && r.View.Visible() {
			last = shown
			title.Set(Legible(book.Contents[book.EntryAt(shown.From)].ShortTitle()))
			position.Set(book.Position(shown))
			r.OnShown(shown)
		}
	}
	r.contents = r.newContents()
	r.contents.Hide()

	r.status = Caption("").Unwrapped()
	r.status.Hide()
	controls.Entry.PlaceHolder, controls.Entry.OnSubmitted = "Search", func(string) { r.find(false) }
	r.searchBar = Row(Tight, Grow(controls.Field), r.status,
		controls.Button("", theme.MoveUpIcon(), func() { r.find(true) }),
		controls.Button("", theme.MoveDownIcon(), func() { r.find(false) }))
	r.searchBar.Hide()

	actions := container.NewGridWithRows(1)
	if len(book.Contents) > 1 {
		actions.Add(controls.Button("Files", theme.ListIcon(), func() { r.showContents(!r.contents.Visible()) }))
	}
	actions.Add(controls.Button("Search", theme.SearchIcon(), func() { r.showSearch(!r.searchBar.Visible()) }))
	if book.Hidden.Count > 0 {
		actions.Add(controls.Button("Invisible", nil, func() {
			controls.Entry.SetText(reading.FindHidden)
			r.searchBar.Show()
			r.find(false)
		}))
	}
	top := Row(Tight, controls.Button("", theme.NavigateBackIcon(), controls.Leave), Grow(Column(0, title, position)))
	r.Container = Column(0,
		container.New(layout.NewCustomPaddedLayout(Tight, Tight, Tight, bookMargin), top),
		container.New(layout.NewCustomPaddedLayout(0, Tight, bookMargin, Tight), r.searchBar),
		Grow(Fill(ColorSurface, container.NewStack(r.View, r.contents))),
		Pad(bookMargin, Column(bookMargin, append(notes, actions)...)))
	return r
}

func (r *BookReader) newContents() *widget.List {
	list := widget.NewList(
		func() int { return len(r.book.Contents) },
		func() fyne.CanvasObject {
			return Pad(bookMargin, Column(0, Strong("").Clipped(), Caption("").Clipped()))
		},
		func(i int, row fyne.CanvasObject) {
			texts, entry := row.(*fyne.Container).Objects[0].(*fyne.Container).Objects, r.book.Contents[i]
			tone := Muted
			if entry.NotShown {
				tone = Warn
			}
			texts[0].(*Text).Set(Legible(entry.ShortTitle()))
			texts[1].(*Text).Toned(tone).Set(Legible(entry.Detail))
		})
	list.OnSelected = func(i int) {
		list.UnselectAll()
		r.View.JumpTo(r.book.Contents[i].Place)
		r.showContents(false)
	}
	return list
}

// Open goes to an entry, unless the reader was left somewhere within it. Without a place it lists the files.
func (r *BookReader) Open(place *reading.Place) {
	if place != nil && r.book.EntryAt(*place) != r.book.EntryAt(r.View.Shown().From) {
		r.View.JumpTo(*place)
	}
	r.showContents(place == nil)
}

// showContents puts the list of files in the text's place, or the text back.
func (r *BookReader) showContents(show bool) {
	Show(r.contents, show)
	Show(r.View, !show)
	r.View.Resize(r.contents.Size())
	r.View.ScrollBy(0)
	r.controls.Focus(nil)
}

func (r *BookReader) showSearch(show bool) {
	Show(r.searchBar, show)
	r.showContents(false)
	if show {
		r.controls.Focus(r.controls.Field.(fyne.Focusable))
		return
	}
	r.search = reading.Search{}
	r.status.SetOrHide("")
	r.View.ShowMatch(reading.Span{})
}

func (r *BookReader) find(back bool) {
	r.search.Find(r.book, r.controls.Entry.Text, r.View.Shown().From, back)
	r.status.SetOrHide(r.search.Status)
	r.View.ShowMatch(r.search.Found)
	if r.contents.Visible() {
		r.showContents(false)
	}
}

// Back closes the list or the search if one is open, and otherwise leaves.
func (r *BookReader) Back() {
	switch {
	case r.contents.Visible():
		r.showContents(false)
	case r.searchBar.Visible():
		r.showSearch(false)
	default:
		r.controls.Leave()
	}
}

// TypedKey scrolls, and opens the search at a slash.
func (r *BookReader) TypedKey(key fyne.KeyName) {
	if key == fyne.KeySlash || key == fyne.KeyF3 {
		// Later, so that the field does not get the slash itself.
		go fyne.Do(func() { r.showSearch(true) })
		return
	}
	r.View.ScrollByKey(key)
}
