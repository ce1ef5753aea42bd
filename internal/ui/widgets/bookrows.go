package widgets

import (
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/act/reading"
	"github.com/pulse-qr/pulse-qr/internal/ui/words"
)

const (
	bookMargin = 8
	gutterSize = 10
	// headingGap is the room above a heading's first row.
	headingGap = 10
)

// bookRow is one row on the screen: a line, or a part of one.
type bookRow struct {
	reading.Line
	face *face
	// arranged means that the text is in the order in which it is drawn, and in the ordinary font.
	arranged bool
	height   float32
}

// typesetter turns a book's lines into rows, and those into what is drawn.
type typesetter struct {
	on    fyne.Widget
	width float32
}

var (
	// Fyne rounds a baseline down to a whole pixel, and cuts what then hangs below the line. At this
	// size the baseline is on a pixel already. At 13 a g loses its tail, and reads as a q.
	codeFace    = face{size: 14, height: 20, style: fixed}
	headingFace = face{size: 15, height: 22, style: bold, color: theme.ColorNameForeground}
	detailFace  = face{size: 12.5, height: 22, color: ColorMuted}
	warningFace = face{size: 12.5, height: 20, style: bold, color: theme.ColorNameWarning}
)

// left is where a line's text starts.
func (t *typesetter) left(line reading.Line) float32 {
	if !line.Kind.IsContent() {
		return 2 * bookMargin
	}
	return float32(int(float32(max(len(line.Gutter), 2))*gutterSize*advance('0', fixed))) + 2*bookMargin
}

func (t *typesetter) rows(lines []reading.Line) (rows []bookRow) {
	var letters speller
	for _, line := range lines {
		row := bookRow{face: &codeFace}
		switch line.Kind {
		case reading.Heading:
			row.face = &headingFace
		case reading.Detail:
			row.face = &detailFace
		case reading.Warning:
			row.face = &warningFace
		}
		line = legibleLine(line, &letters)
		room := t.width - t.left(line) - bookMargin
		row.arranged = words.HasRightToLeft(line.Text)
		var pieces []string
		if row.arranged {
			row.face = &face{size: row.face.size, height: row.face.height, color: row.face.color}
			pieces = arrange(isolateCells(line), func(text string) []string { return row.face.wrap(text, room) })
			// The marks have lost their places, so a match marks the whole line.
			found := line.HasMatch()
			line.Text, line.Marks = strings.Join(pieces, ""), nil
			if found {
				line.Marks = []reading.Mark{{To: len(line.Text), Found: true}}
			}
		} else {
			pieces = row.face.wrap(line.Text, room)
		}
		from := 0
		for i, piece := range pieces {
			row.Line, row.height = line.Part(from, from+len(piece)), row.face.height
			if line.Kind == reading.Heading && i == 0 {
				row.height += headingGap
			}
			rows, from = append(rows, row), from+len(piece)
		}
	}
	return rows
}

// isolateCells keeps the cells of a table's row in the order of its columns.
func isolateCells(line reading.Line) string {
	if line.Kind != reading.Row && line.Kind != reading.Flagged {
		return line.Text
	}
	cells := strings.Split(line.Text, reading.CellGap)
	for i, cell := range cells {
		cells[i] = Isolate(cell)
	}
	return strings.Join(cells, reading.CellGap)
}

// legibleLine is [Legible], and moves the marks along.
func legibleLine(line reading.Line, letters *speller) reading.Line {
	text := letters.legible(line.Text)
	if text == line.Text {
		return line
	}
	moved := make([]int, len(line.Text)+1)
	var out strings.Builder
	for at, char := range line.Text {
		moved[at] = out.Len()
		out.WriteString(letters.legible(string(char)))
	}
	moved[len(line.Text)] = out.Len()
	for i, mark := range line.Marks {
		line.Marks[i].From, line.Marks[i].To = moved[mark.From], moved[mark.To]
	}
	line.Text = out.String()
	return line
}

// kindColors are the colours of a kind's text, and of the wash behind it.
var kindColors = map[reading.Kind]struct{ text, wash fyne.ThemeColorName }{
	reading.Text:      {theme.ColorNameForeground, ""},
	reading.Row:       {theme.ColorNameForeground, ""},
	reading.Added:     {theme.ColorNameSuccess, theme.ColorNameSuccess},
	reading.Removed:   {theme.ColorNameError, theme.ColorNameError},
	reading.Hunk:      {theme.ColorNamePrimary, ""},
	reading.FileStart: {theme.ColorNamePrimary, theme.ColorNamePrimary},
	reading.Header:    {ColorMuted, ""},
	reading.Flagged:   {theme.ColorNameForeground, theme.ColorNameWarning},
	reading.Heading:   {theme.ColorNameForeground, ColorMuted},
	reading.Detail:    {ColorMuted, ColorMuted},
	reading.Warning:   {theme.ColorNameWarning, theme.ColorNameWarning},
}

func (t *typesetter) box(name fyne.ThemeColorName, alpha uint8, left, width, height float32) fyne.CanvasObject {
	fill := color.NRGBAModel.Convert(theme.ColorForWidget(name, t.on)).(color.NRGBA)
	if name == theme.ColorNameWarning {
		fill = amber
	}
	fill.A = alpha
	box := canvas.NewRectangle(fill)
	box.Move(fyne.NewPos(left, 0))
	box.Resize(fyne.NewSize(width, height))
	return box
}

func (r bookRow) runs(text string) []run {
	if r.face.style.Monospace {
		return fixedRuns(text)
	}
	return []run{{text, r.face.style}}
}

// widthOf measures the start of a row, up to a byte.
func (r bookRow) widthOf(end int) (width float32) {
	for _, part := range r.runs(r.Text[:end]) {
		width += part.width(r.face.size)
	}
	return width
}

func (r run) width(size float32) float32 {
	if r.style.Monospace && !strings.ContainsFunc(r.text, func(char rune) bool { return char > '~' }) {
		return float32(len(r.text)) * size * advance('0', fixed)
	}
	return fyne.MeasureText(r.text, size, r.style).Width
}

// draw returns a row's objects, with its top at 0.
func (t *typesetter) draw(r bookRow) (objects []fyne.CanvasObject) {
	colors, left := kindColors[r.Kind], t.left(r.Line)
	write := func(part run, size, x float32, name fyne.ThemeColorName) {
		// Fyne clips what hangs before a text's start, such as the hook of a J.
		text := canvas.NewText(" "+part.text, theme.ColorForWidget(name, t.on))
		text.TextSize, text.TextStyle = size, part.style
		text.Move(whole(x-size*advance(' ', part.style), r.height-r.face.height))
		text.Resize(fyne.NewSize(t.width-x, r.face.height))
		objects = append(objects, text)
	}
	if colors.wash != "" {
		objects = append(objects, t.box(colors.wash, 0x22, 0, t.width, r.height))
	}
	if r.Kind.IsContent() {
		objects = append(objects, t.box(ColorMuted, 0x60, left-bookMargin+2, 1, r.height))
		gutter := r.Gutter
		if r.Continued {
			gutter = "↪"
		}
		if number := (run{strings.TrimLeft(gutter, " "), fixed}); number.text != "" {
			write(number, gutterSize, left-bookMargin-2-number.width(gutterSize), ColorMuted)
		}
	}
	// Letters that join can be wider than their sum. Such a row shrinks, and is never cut.
	shrink := min(1, (t.width-left-2)/max(1, r.widthOf(len(strings.TrimRight(r.Text, " ")))))
	for _, mark := range r.Marks {
		name, alpha := theme.ColorNameWarning, uint8(0x70)
		if mark.Found {
			name, alpha = theme.ColorNamePrimary, 0x58
		}
		from := shrink * r.widthOf(mark.From)
		objects = append(objects, t.box(name, alpha, left+from, shrink*r.widthOf(mark.To)-from, r.height))
	}
	// Fyne clips the fixed-width font's underscore, which lies on the edge of its line. So those are drawn here.
	for at := range len(r.Text) {
		if r.Text[at] == '_' && r.face.style.Monospace {
			stroke := t.box(colors.text, 0xff, 0, shrink*r.face.size*advance('_', fixed), 1)
			stroke.Move(whole(left+shrink*r.widthOf(at), r.height-3))
			objects = append(objects, stroke)
		}
	}
	for _, part := range r.runs(r.Text) {
		if part.style.Monospace {
			part.text = strings.ReplaceAll(part.text, "_", " ")
		}
		if strings.Trim(part.text, " ") != "" {
			write(part, shrink*r.face.size, left, colors.text)
		}
		left += shrink * part.width(r.face.size)
	}
	return objects
}
