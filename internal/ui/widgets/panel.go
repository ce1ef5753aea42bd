package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/glossary"
)

// Panel is content on a background that follows the theme.
type Panel struct {
	widget.BaseWidget
	content      fyne.CanvasObject
	fill, border fyne.ThemeColorName
	// tinted thins the fill, so that text of the same colour reads on it.
	tinted bool
	radius float32
}

// Card is content on a raised surface.
func Card(content fyne.CanvasObject) *Panel { return Surface(Pad(16, content)) }

// SlimCard is a Card for where height is scarce.
func SlimCard(content fyne.CanvasObject) *Panel {
	return Surface(container.New(layout.NewCustomPaddedLayout(10, 10, 16, 16), content))
}

// Surface is a Card without a margin.
func Surface(content fyne.CanvasObject) *Panel {
	p := &Panel{content: content, fill: ColorSurface, border: theme.ColorNameSeparator, radius: 12}
	p.ExtendBaseWidget(p)
	return p
}

// Tint is content on a wash of a tone's colour.
func Tint(tone Tone, radius float32, content fyne.CanvasObject) *Panel {
	p := &Panel{content: content, fill: tone.Color(), tinted: true, radius: radius}
	p.ExtendBaseWidget(p)
	return p
}

// Well is content sunk into a Card.
func Well(content fyne.CanvasObject) *Panel {
	p := Fill(theme.ColorNameBackground, container.New(layout.NewCustomPaddedLayout(4, 4, Gap, 4), content))
	p.radius = 8
	return p
}

// Fill is content on a plain rectangle of one of the theme's colours.
func Fill(name fyne.ThemeColorName, content fyne.CanvasObject) *Panel {
	p := &Panel{content: content, fill: name}
	p.ExtendBaseWidget(p)
	return p
}

// CreateRenderer implements fyne.Widget.
func (p *Panel) CreateRenderer() fyne.WidgetRenderer {
	r := &panelRenderer{panel: p, back: &canvas.Rectangle{CornerRadius: p.radius}}
	r.WidgetRenderer = widget.NewSimpleRenderer(container.NewStack(r.back, p.content))
	r.paint()
	return r
}

type panelRenderer struct {
	fyne.WidgetRenderer
	panel *Panel
	back  *canvas.Rectangle
}

func (r *panelRenderer) Refresh() {
	r.paint()
	r.WidgetRenderer.Refresh()
}

// amber is a warning's tint, since the light theme's brown turns gray when thinned.
var amber = color.NRGBA{R: 0xff, G: 0xb0, A: 0x2c}

func (r *panelRenderer) paint() {
	p := r.panel
	fill := color.NRGBAModel.Convert(theme.ColorForWidget(p.fill, p)).(color.NRGBA)
	if p.tinted {
		fill.A = 0x20
		if p.fill == theme.ColorNameWarning {
			fill = amber
		}
	}
	r.back.FillColor = fill
	if p.border != "" {
		r.back.StrokeColor, r.back.StrokeWidth = theme.ColorForWidget(p.border, p), 1
	}
}

// Note is a text with its tone's icon, on a tint. It is hidden while it has no text.
type Note struct {
	Panel
	icon *widget.Icon
	text *Text
	tone Tone
	// A badge has these. mark holds its icon.
	mark      fyne.CanvasObject
	explainer *explainer
}

// NewBanner returns a Note for sentences, as wide as it is given. Any actions follow the text.
func NewBanner(actions ...fyne.CanvasObject) *Note {
	n := newNote(Body(""), 10)
	n.content = Pad(Gap, Row(10, append([]fyne.CanvasObject{n.icon, Grow(n.text)}, actions...)...))
	return n
}

// NewBadge returns a Note for a word or two, to go in a [Row]. It has an ⓘ only if the glossary explains it.
func NewBadge() *Note {
	n := newNote(newText("", theme.SizeNameCaptionText, bold, Plain).Unwrapped(), 12)
	n.mark, n.explainer = container.NewGridWrap(fyne.NewSquareSize(16), n.icon), newExplainer()
	label := container.New(layout.NewCustomPaddedLayout(4, 4, 8, 10), Row(Tight, n.mark, n.text))
	n.content = container.NewStack(label, n.explainer)
	return n
}

func newNote(text *Text, radius float32) *Note {
	n := &Note{icon: widget.NewIcon(nil), text: text}
	n.tinted, n.radius, n.Hidden = true, radius, true
	n.ExtendBaseWidget(n)
	return n
}

// Set changes the note, and returns it.
func (n *Note) Set(tone Tone, text string) *Note {
	n.text.Set(text)
	if n.fill != tone.Color() {
		n.fill, n.tone = tone.Color(), tone
		n.Refresh()
	}
	if e := n.explainer; e != nil {
		e.title, e.meaning = text, glossary.Explain(text)
		hasOwnIcon := tone == Good || tone == Warn || tone == Bad
		Show(e, e.meaning != "" && !hasOwnIcon)
		Show(n.mark, e.meaning != "" || hasOwnIcon)
	}
	Show(n, text != "")
	return n
}

// Refresh takes the icon anew. One that was out of sight while the theme changed would keep its old colour.
func (n *Note) Refresh() {
	n.icon.Resource = n.tone.Icon()
	n.Panel.Refresh()
}

// SetError shows an error as a sentence, or hides the note if there is none.
func (n *Note) SetError(err error) { n.Set(Bad, Problem(err)) }

func (n *Note) String() string { return n.text.String() }
