package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Text is plain text without padding. It wraps, so it is always whole.
type Text struct {
	widget.BaseWidget
	rich    *widget.RichText
	segment *widget.TextSegment
}

func newText(text string, size fyne.ThemeSizeName, style fyne.TextStyle, tone Tone) *Text {
	t := &Text{segment: &widget.TextSegment{
		Text: text, Style: widget.RichTextStyle{SizeName: size, TextStyle: style, ColorName: tone.Color()},
	}}
	t.rich = widget.NewRichText(t.segment)
	t.rich.Wrapping = fyne.TextWrapWord
	t.ExtendBaseWidget(t)
	return t
}

var bold = fyne.TextStyle{Bold: true}

// Hero is for the one figure that matters most.
func Hero(text string) *Text { return newText(text, SizeHero, bold, Plain) }

// Title names a screen.
func Title(text string) *Text { return newText(text, theme.SizeNameHeadingText, bold, Plain) }

// Heading names a card.
func Heading(text string) *Text { return newText(text, theme.SizeNameSubHeadingText, bold, Plain) }

// Body is ordinary text.
func Body(text string) *Text { return newText(text, theme.SizeNameText, fyne.TextStyle{}, Plain) }

// Strong is bold body text.
func Strong(text string) *Text { return newText(text, theme.SizeNameText, bold, Plain) }

// Caption is small, muted text.
func Caption(text string) *Text {
	return newText(text, theme.SizeNameCaptionText, fyne.TextStyle{}, Muted)
}

// Mono sets t in the fixed-width font, and returns it.
func (t *Text) Mono() *Text {
	t.segment.Style.TextStyle.Monospace = true
	return t
}

// Centered centres t's lines, and returns it.
func (t *Text) Centered() *Text {
	t.segment.Style.Alignment = fyne.TextAlignCenter
	return t
}

// Unwrapped makes t as wide as its text, and returns it. It is for short texts of our own in a [Row].
func (t *Text) Unwrapped() *Text {
	t.rich.Wrapping = fyne.TextWrapOff
	return t
}

// Clipped keeps t to one line that ends in an ellipsis, and returns it. It is for a list's rows.
func (t *Text) Clipped() *Text {
	t.rich.Truncation = fyne.TextTruncateEllipsis
	return t.Unwrapped()
}

// Toned colours t, and returns it.
func (t *Text) Toned(tone Tone) *Text {
	if name := tone.Color(); name != t.segment.Style.ColorName {
		t.segment.Style.ColorName = name
		t.Refresh()
	}
	return t
}

// Set changes the text.
func (t *Text) Set(text string) {
	if text != t.segment.Text {
		t.segment.Text = text
		t.Refresh()
	}
}

// SetOrHide changes the text, and hides t while there is none.
func (t *Text) SetOrHide(text string) {
	t.Set(text)
	Show(t, text != "")
}

func (t *Text) String() string { return t.segment.Text }

// CreateRenderer implements fyne.Widget.
func (t *Text) CreateRenderer() fyne.WidgetRenderer {
	return &textRenderer{widget.NewSimpleRenderer(t.rich), t}
}

// textRenderer lets the rich text's own padding hang over the edges.
type textRenderer struct {
	fyne.WidgetRenderer
	text *Text
}

func (r *textRenderer) padding() float32 { return r.text.Theme().Size(theme.SizeNameInnerPadding) }

func (r *textRenderer) MinSize() fyne.Size {
	return r.text.rich.MinSize().Subtract(fyne.NewSquareSize(2 * r.padding()))
}

func (r *textRenderer) Layout(size fyne.Size) {
	r.text.rich.Move(fyne.NewSquareOffsetPos(-r.padding()))
	r.text.rich.Resize(size.Add(fyne.NewSquareSize(2 * r.padding())))
}

// Field is a whole text under its label. An act's fields go in a [Reader].
func Field(label, text string) *fyne.Container { return Column(0, Caption(label), Body(text)) }
