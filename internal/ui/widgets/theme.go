// Package widgets is what both apps look like: the theme, and the widgets that
// they share.
//
// Views arrive many times a second, so every Set method does nothing unless
// something changed. No widget here parses its text, and every [Tone] has an
// icon as well as a colour. Like any widget's, the methods belong on Fyne's
// goroutine: [Follow] and [Go] bring other goroutines' results there.
package widgets

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"runtime/debug"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/assets"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/hush"
	"github.com/pulse-qr/pulse-qr/internal/ui/words"
)

func init() { hush.End() }

// Icon is the apps' icon.
var Icon = fyne.NewStaticResource("pulse-qr.png", assets.Icon)

// Logo draws the icon in a square of this side.
func Logo(side float32) fyne.CanvasObject {
	logo := canvas.NewImageFromImage(iconPicture())
	logo.FillMode = canvas.ImageFillContain
	logo.SetMinSize(fyne.NewSquareSize(side))
	return logo
}

// Fyne would decode a resource again at each refresh.
var iconPicture = sync.OnceValue(func() image.Image {
	picture, _ := png.Decode(bytes.NewReader(assets.Icon))
	return picture
})

// Our additions to Fyne's theme names.
const (
	ColorSurface fyne.ThemeColorName = "surface" // of a card
	ColorMuted   fyne.ThemeColorName = "muted"   // of secondary text
	SizeHero     fyne.ThemeSizeName  = "hero"    // of an amount
)

// palette holds RGBA for light, then dark.
var palette = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:          {0xf3f4f8ff, 0x0f1219ff},
	ColorSurface:                       {0xffffffff, 0x1a1f2aff},
	theme.ColorNameOverlayBackground:   {0xffffffff, 0x1a1f2aff},
	theme.ColorNameMenuBackground:      {0xffffffff, 0x232938ff},
	theme.ColorNameHeaderBackground:    {0xffffffff, 0x1a1f2aff},
	theme.ColorNameForeground:          {0x161a26ff, 0xeceef5ff},
	ColorMuted:                         {0x565e73ff, 0xa3abbfff},
	theme.ColorNamePlaceHolder:         {0x626a7fff, 0x9aa2b6ff},
	theme.ColorNameDisabled:            {0x7c8397ff, 0x7a8296ff},
	theme.ColorNameButton:              {0xe3e6f0ff, 0x2b3243ff},
	theme.ColorNameDisabledButton:      {0xebedf3ff, 0x202633ff},
	theme.ColorNameInputBackground:     {0xeef0f6ff, 0x272d3dff},
	theme.ColorNameInputBorder:         {0x858da3ff, 0x737d96ff},
	theme.ColorNameSeparator:           {0xdde0eaff, 0x2b3243ff},
	theme.ColorNamePrimary:             {0x3346c8ff, 0x98a7ffff},
	theme.ColorNameHyperlink:           {0x3346c8ff, 0x98a7ffff},
	theme.ColorNameFocus:               {0x6f82ff66, 0x5d70f088},
	theme.ColorNameSelection:           {0x3346c826, 0x98a7ff33},
	theme.ColorNameSuccess:             {0x0c6e40ff, 0x5cd69aff},
	theme.ColorNameWarning:             {0x8a5200ff, 0xf3bd5bff},
	theme.ColorNameError:               {0xb9222cff, 0xff8f8fff},
	theme.ColorNameForegroundOnPrimary: {0xffffffff, 0x0f1219ff},
	theme.ColorNameForegroundOnSuccess: {0xffffffff, 0x0f1219ff},
	theme.ColorNameForegroundOnWarning: {0xffffffff, 0x0f1219ff},
	theme.ColorNameForegroundOnError:   {0xffffffff, 0x0f1219ff},
}

var sizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameCaptionText:     12.5,
	theme.SizeNameText:            15,
	theme.SizeNameSubHeadingText:  17,
	theme.SizeNameHeadingText:     24,
	SizeHero:                      32,
	theme.SizeNameInnerPadding:    10,
	theme.SizeNameInputRadius:     8,
	theme.SizeNameSelectionRadius: 8,
	theme.SizeNameScrollBar:       10,
}

type ours struct {
	fyne.Theme
	only *fyne.ThemeVariant
}

// Theme is light or dark as the system is.
func Theme() fyne.Theme { return ours{Theme: theme.DefaultTheme()} }

// Only is the theme in one variant, whatever the system's is.
func Only(variant fyne.ThemeVariant) fyne.Theme { return ours{theme.DefaultTheme(), &variant} }

// Apply gives an app our theme and icon, and sets its process's garbage collector for a window.
func Apply(app fyne.App) {
	// Most of the heap is parsed fonts. By default Go would keep as much again for garbage.
	debug.SetGCPercent(15)
	app.Settings().SetTheme(Theme())
	app.SetIcon(Icon)
}

func (t ours) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	if t.only != nil {
		variant = *t.only
	}
	pair, ok := palette[name]
	if !ok {
		return t.Theme.Color(name, variant)
	}
	c := pair[0]
	if variant == theme.VariantDark {
		c = pair[1]
	}
	return color.NRGBA{R: uint8(c >> 24), G: uint8(c >> 16), B: uint8(c >> 8), A: uint8(c)}
}

func (t ours) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := sizes[name]; ok {
		return size
	}
	return t.Theme.Size(name)
}

// Tone is what a piece of the screen means.
type Tone words.Tone

// The tones.
const (
	Plain  = Tone(words.Plain)
	Muted  = Tone(words.Muted)
	Accent = Tone(words.Accent)
	Good   = Tone(words.Good)
	Warn   = Tone(words.Warn)
	Bad    = Tone(words.Bad)
)

// Color names the tone's colour, which is readable as text.
func (t Tone) Color() fyne.ThemeColorName {
	return [...]fyne.ThemeColorName{
		theme.ColorNameForeground, ColorMuted, theme.ColorNamePrimary,
		theme.ColorNameSuccess, theme.ColorNameWarning, theme.ColorNameError,
	}[t]
}

// Icon tells the tone without its colour.
func (t Tone) Icon() fyne.Resource {
	shape := theme.InfoIcon()
	switch t {
	case Good:
		shape = theme.ConfirmIcon()
	case Warn:
		shape = theme.WarningIcon()
	case Bad:
		shape = theme.ErrorIcon()
	}
	return theme.NewColoredResource(shape, t.Color())
}
