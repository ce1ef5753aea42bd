package widgets

import (
	"sort"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

var (
	labelFace = face{size: 12.5, height: 19, color: ColorMuted}
	valueFace = face{size: 17, height: 25, color: theme.ColorNameForeground}
	groupFace = face{size: 16, height: 24, color: theme.ColorNameForeground, style: fixed}
	// The indent tells a wrapped row from a line of the text, which starts with a bar.
	// It is not the fixed-width font, whose lowest strokes Fyne clips at some sizes.
	textFace = face{size: 14, height: 20, color: theme.ColorNameForeground, indent: 12}
)

// row is one drawn line of text or, without a face, a rule.
type row struct {
	text string
	face *face
	at   fyne.Position
}

// sheet is an act's fields. It is as tall as all of them, but draws only the rows in view.
type sheet struct {
	widget.BaseWidget
	lines []payload.Line

	width, height float32
	rows          []row // top to bottom
	// inView gives the part to draw, in the sheet's own coordinates.
	inView func() (top, bottom float32)
	drawn  map[int]fyne.CanvasObject
	canvas *fyne.Container
}

func (s *sheet) MinSize() fyne.Size { return fyne.NewSize(0, s.height) }

func (s *sheet) Resize(size fyne.Size) {
	if size.Width != s.width && size.Width > 0 {
		s.width = size.Width
		s.compose()
	}
	s.BaseWidget.Resize(size)
	s.draw()
}

func (s *sheet) Move(to fyne.Position) {
	s.BaseWidget.Move(to)
	s.draw()
}

// Refresh follows a change of theme.
func (s *sheet) Refresh() {
	s.drawn = nil
	s.draw()
}

func (s *sheet) CreateRenderer() fyne.WidgetRenderer {
	return sheetRenderer{widget.NewSimpleRenderer(s.canvas), s}
}

type sheetRenderer struct {
	fyne.WidgetRenderer
	sheet *sheet
}

func (r sheetRenderer) MinSize() fyne.Size { return r.sheet.MinSize() }

func (s *sheet) compose() {
	const apart = 8
	s.rows, s.drawn, s.height = nil, nil, 0
	var letters speller
	write := func(text string, f *face) {
		for line := range strings.SplitSeq(letters.legible(text), "\n") {
			wrap := func(line string) []string { return f.wrap(line, s.width) }
			for i, piece := range arrange(isolateAfterBar(line), wrap) {
				s.rows = append(s.rows, row{piece, f, fyne.NewPos(f.indent*float32(min(i, 1)), s.height)})
				s.height += f.height
			}
		}
	}
	divide := func() {
		if s.height > 0 {
			s.rows = append(s.rows, row{at: fyne.NewPos(0, s.height+apart)})
			s.height += 2 * apart
		}
	}
	for _, line := range s.lines {
		divide()
		value := &valueFace
		text, fixedWidth := line.Grouped()
		if fixedWidth {
			value = &groupFace
		} else if strings.HasPrefix(text, "| ") {
			value = &textFace
		}
		write(line.Label, &labelFace)
		write(text, value)
	}
}

// isolateAfterBar lets a line run in its own direction, while the bar before a text's line stays on the left.
func isolateAfterBar(line string) string {
	if text, barred := strings.CutPrefix(line, "| "); barred {
		return "| " + Isolate(text)
	}
	return Isolate(line)
}

func (s *sheet) draw() {
	top, bottom := s.inView()
	index := func(y float32) int { return sort.Search(len(s.rows), func(i int) bool { return s.rows[i].at.Y >= y }) }
	before := s.drawn
	s.drawn, s.canvas.Objects = map[int]fyne.CanvasObject{}, nil
	for i, end := index(top-valueFace.height), index(bottom); i < end; i++ {
		object := before[i]
		if object == nil {
			object = s.object(s.rows[i])
		}
		s.drawn[i], s.canvas.Objects = object, append(s.canvas.Objects, object)
	}
	canvas.Refresh(s)
}

func (s *sheet) object(r row) fyne.CanvasObject {
	if r.face == nil {
		rule := canvas.NewRectangle(theme.ColorForWidget(theme.ColorNameSeparator, s))
		rule.Resize(fyne.NewSize(s.width, 1))
		rule.Move(r.at)
		return rule
	}
	text := &canvas.Text{
		Text:      r.text,
		TextSize:  r.face.size,
		TextStyle: r.face.style,
		Color:     theme.ColorForWidget(r.face.color, s),
	}
	// Letters that join can be wider than their sum. Such a row shrinks, and is never cut.
	room := s.width - r.at.X
	if width := fyne.MeasureText(strings.TrimRight(r.text, " "), text.TextSize, text.TextStyle).Width; width > room {
		text.TextSize *= room / width
	}
	// Fyne clips what hangs before a text's start, such as the hook of a J.
	text.Text = " " + text.Text
	text.Resize(fyne.NewSize(room, r.face.height))
	text.Move(r.at.SubtractXY(text.TextSize*advance(' ', text.TextStyle), 0))
	return text
}
