package darkroom

import (
	"image"
	"image/color"
	"image/draw"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// backdrop is what lies behind the sheet: a bare wall, clouds, panels, or panels of print.
func backdrop(random dice, size image.Point) *image.Gray {
	picture, kind := image.NewGray(image.Rectangle{Max: size}), random.IntN(4)
	shade := func() *image.Uniform { return image.NewUniform(color.Gray{Y: uint8(30 + random.IntN(190))}) }
	if kind == 1 {
		clouds := image.NewGray(image.Rectangle{Max: size.Div(20 + random.IntN(100))})
		for i := range clouds.Pix {
			clouds.Pix[i] = uint8(40 + random.IntN(160))
		}
		xdraw.ApproxBiLinear.Scale(picture, picture.Rect, clouds, clouds.Rect, draw.Src, nil)
		return picture
	}
	draw.Draw(picture, picture.Rect, shade(), image.Point{}, draw.Src)
	for range kind * 8 {
		at := image.Pt(random.IntN(size.X), random.IntN(size.Y))
		panel := image.Rectangle{at, at.Add(image.Pt(8+random.IntN(size.X/4), 8+random.IntN(size.Y/4)))}
		draw.Draw(picture, panel, shade(), image.Point{}, draw.Src)
		if kind == 3 {
			scribble(random, picture, panel, shade())
		}
	}
	return picture
}

func scribble(random dice, picture *image.Gray, panel image.Rectangle, ink image.Image) {
	const letters = "eeettaaooinnsshrdlcumwfgypb0ODB     "
	pen := font.Drawer{Dst: picture, Src: ink, Face: basicfont.Face7x13}
	for y := panel.Min.Y + 14; y < panel.Max.Y; y += 17 {
		line := make([]byte, panel.Dx()/7)
		for i := range line {
			line[i] = letters[random.IntN(len(letters))]
		}
		pen.Dot = fixed.P(panel.Min.X, y)
		pen.DrawBytes(line)
	}
}

// rooks are four places in a pixel, no two on one row or column.
var rooks = [4][2]float64{{0.375, 0.125}, {0.875, 0.375}, {0.625, 0.875}, {0.125, 0.625}}

// pin draws a sheet in perspective, with its corners at the given places.
func pin(frame, sheet *image.Gray, corners [4]complex128, ink, paper int) {
	var box image.Rectangle
	for _, c := range corners {
		box = box.Union(image.Rect(int(real(c))-1, int(imag(c))-1, int(real(c))+2, int(imag(c))+2))
	}
	box = box.Intersect(frame.Rect)
	m, width, height := toUnitSquare(corners), float64(sheet.Rect.Dx()), float64(sheet.Rect.Dy())
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			pixel, sum := &frame.Pix[y*frame.Stride+x], 0
			for _, rook := range rooks {
				px, py := float64(x)+rook[0], float64(y)+rook[1]
				k := 1 / (m[2][0]*px + m[2][1]*py + m[2][2])
				u, v := (m[0][0]*px+m[0][1]*py+m[0][2])*k, (m[1][0]*px+m[1][1]*py+m[1][2])*k
				if u >= 0 && u < 1 && v >= 0 && v < 1 {
					sum += ink + (paper-ink)*int(sheet.Pix[int(v*height)*sheet.Stride+int(u*width)])
				} else {
					sum += int(*pixel)
				}
			}
			*pixel = uint8(sum / len(rooks))
		}
	}
}

// toUnitSquare returns the projective map that takes the corners to those of the unit square.
func toUnitSquare(c [4]complex128) [3][3]float64 {
	cross := func(a, b complex128) float64 { return real(a)*imag(b) - imag(a)*real(b) }
	skew, right, down := c[0]-c[1]+c[2]-c[3], c[1]-c[2], c[3]-c[2]
	g, h := cross(skew, down)/cross(right, down), cross(right, skew)/cross(right, down)
	u, v := c[1]*complex(1+g, 0)-c[0], c[3]*complex(1+h, 0)-c[0]
	// The columns of the map from the square. Their cross products are the rows of its inverse.
	columns := [3][3]float64{{real(u), imag(u), g}, {real(v), imag(v), h}, {real(c[0]), imag(c[0]), 1}}
	var inverse [3][3]float64
	for row := range inverse {
		a, b := columns[(row+1)%3], columns[(row+2)%3]
		inverse[row] = [3]float64{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
	}
	return inverse
}
