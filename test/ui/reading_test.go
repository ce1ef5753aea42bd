//go:build ui && linux

package ui

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/software"
	"golang.org/x/image/draw"
)

// Fyne has no accessibility tree. So words are found in a screenshot by drawing
// them in each of the apps' type styles, and looking for that shape in any colours.

var typeStyles = []struct {
	size  float32
	style fyne.TextStyle
}{
	{15, bold}, {17, bold}, {24, bold}, {32, bold}, {size: 15}, {size: 17}, {size: 12.5}, {12.5, bold},
	{14, fyne.TextStyle{Monospace: true}},
}

var bold = fyne.TextStyle{Bold: true}

// shape is words in white on black, with a few of its points for a quick first look.
type shape struct {
	picture    *image.Gray
	ink, paper []image.Point
}

var shapes = map[string][]shape{}

func shapesOf(words string, scale float32) []shape {
	key := fmt.Sprint(words, "\n", scale)
	if known, ok := shapes[key]; ok {
		return known
	}
	for _, style := range typeStyles {
		text := &canvas.Text{
			Text:      words,
			Color:     color.White,
			TextSize:  style.size,
			TextStyle: style.style,
		}
		page := software.NewCanvas()
		page.SetPadded(false)
		page.SetScale(scale)
		page.SetContent(container.NewStack(canvas.NewRectangle(color.Black), text))
		page.Resize(text.MinSize())
		drawn := page.Capture()
		// A window stretches a text by up to a pixel, depending on where it lies.
		for _, stretch := range []int{0, -1, 1} {
			picture := image.NewGray(image.Rect(0, 0, drawn.Bounds().Dx()+stretch, drawn.Bounds().Dy()))
			draw.BiLinear.Scale(picture, picture.Rect, drawn, drawn.Bounds(), draw.Src, nil)
			shapes[key] = append(shapes[key], newShape(soften(picture)))
		}
	}
	return shapes[key]
}

func newShape(picture *image.Gray) shape {
	const samples = 24
	s, brightest := shape{picture: picture}, slices.Max(picture.Pix)
	var ink, paper []image.Point
	for x := range picture.Rect.Dx() {
		for y := picture.Rect.Dy() / 5; y < picture.Rect.Dy()*4/5; y++ {
			if level := picture.GrayAt(x, y).Y; level > brightest/4*3 {
				ink = append(ink, image.Pt(x, y))
			} else if level < brightest/10 {
				paper = append(paper, image.Pt(x, y))
			}
		}
	}
	for i := range samples {
		s.ink, s.paper = append(s.ink, ink[i*len(ink)/samples]), append(s.paper, paper[i*len(paper)/samples])
	}
	return s
}

// soften blurs a little, so that half a pixel matters less.
func soften(picture *image.Gray) *image.Gray {
	soft, from, down := image.NewGray(picture.Rect), picture.Pix, picture.Stride
	for i := down; i < len(from)-down; i++ {
		around := int(from[i-1]) + int(from[i+1]) + int(from[i-down]) + int(from[i+down])
		soft.Pix[i] = uint8((2*int(from[i]) + around) / 6)
	}
	return soft
}

// contrast is the least difference between ink and paper.
const contrast = 20

// edges are the points where words could begin.
func edges(shot *image.Gray, scale float32) (points []image.Point) {
	reach := int(3 * scale)
	for i := reach; i < len(shot.Pix); i++ {
		if difference := int(shot.Pix[i]) - int(shot.Pix[i-reach]); max(difference, -difference) > contrast {
			points = append(points, image.Pt(i%shot.Stride, i/shot.Stride))
		}
	}
	return points
}

// find returns the middle of the best likeness of words.
func find(shot *image.Gray, words string, scale float32) (at image.Point, found bool) {
	shot, best := soften(shot), 0.9
	starts := edges(shot, scale)
	for _, s := range shapesOf(words, scale) {
		for _, start := range starts {
			place := s.picture.Rect.Add(start.Sub(s.ink[0]))
			if !place.In(shot.Rect) {
				continue
			}
			under := shot.Pix[shot.PixOffset(place.Min.X, place.Min.Y):]
			if !s.mayLieAt(under, shot.Stride) {
				continue
			}
			if likeness := s.likeness(under, shot.Stride); likeness > best {
				best, at, found = likeness, place.Min.Add(place.Size().Div(2)), true
			}
		}
		if found {
			break
		}
	}
	return at, found
}

// mayLieAt asks whether nearly all the ink differs from the paper beside it, and in the same direction.
func (s shape) mayLieAt(under []uint8, stride int) bool {
	const misses = 3
	lighter, darker := 0, 0
	for i, ink := range s.ink {
		paper := s.paper[i]
		if difference := int(under[ink.Y*stride+ink.X]) - int(under[paper.Y*stride+paper.X]); difference > contrast {
			lighter++
		} else if difference < -contrast {
			darker++
		}
		if i+1-max(lighter, darker) > misses {
			return false
		}
	}
	return true
}

// likeness is the size of the correlation, from 0 to 1.
func (s shape) likeness(under []uint8, stride int) float64 {
	var n, a, b, aa, bb, ab float64
	for y := 1; y < s.picture.Rect.Dy()-1; y++ {
		for x := 1; x < s.picture.Rect.Dx()-1; x++ {
			own, seen := float64(s.picture.Pix[y*s.picture.Stride+x]), float64(under[y*stride+x])
			n, a, b, aa, bb, ab = n+1, a+own, b+seen, aa+own*own, bb+seen*seen, ab+own*seen
		}
	}
	return math.Abs(n*ab-a*b) / math.Sqrt((n*aa-a*a)*(n*bb-b*b))
}
