package camera

import (
	"image"
	"image/color"
)

// copyLuma fills dst from the brightness samples of a camera's buffer. Rows start
// rowStride bytes apart, and samples pixelStride bytes apart: 1 in a Y plane, 2 in
// YUYV. It reports false, with dst untouched, if src is too short.
func copyLuma(dst *image.Gray, src []byte, rowStride, pixelStride int) bool {
	width, height := dst.Rect.Dx(), dst.Rect.Dy()
	rowBytes := (width-1)*pixelStride + 1
	if width <= 0 || height <= 0 || rowStride < rowBytes || len(src) < (height-1)*rowStride+rowBytes {
		return false
	}
	for y := range height {
		out, in := dst.Pix[y*dst.Stride:][:width], src[y*rowStride:][:rowBytes]
		if pixelStride == 1 {
			copy(out, in)
			continue
		}
		for x := range out {
			out[x] = in[x*pixelStride]
		}
	}
	return true
}

// toGray converts a freshly decoded picture, and may take over its memory. The
// result starts at (0, 0), with no padding between rows.
func toGray(picture image.Image) *image.Gray {
	bounds := picture.Bounds()
	switch p := picture.(type) {
	case *image.Gray:
		return packRows(p.Pix, p.Stride, bounds)
	case *image.YCbCr:
		return packRows(p.Y, p.YStride, bounds)
	}

	gray := image.NewGray(bounds.Sub(bounds.Min))
	convertRow := rowConverter(picture)
	for y := range bounds.Dy() {
		convertRow(gray.Pix[y*gray.Stride:][:gray.Stride], y)
	}
	return gray
}

// packRows closes the gaps between rows, in place.
func packRows(plane []byte, stride int, bounds image.Rectangle) *image.Gray {
	gray := &image.Gray{Pix: plane[:bounds.Dx()*bounds.Dy()], Stride: bounds.Dx(), Rect: bounds.Sub(bounds.Min)}
	if stride != gray.Stride {
		copyLuma(gray, plane, stride, 1)
	}
	return gray
}

func rowConverter(picture image.Image) func(out []byte, y int) {
	switch p := picture.(type) {
	case *image.Paletted:
		var shades [256]byte
		for i, c := range p.Palette {
			shades[i] = overWhite(c.RGBA())
		}
		return func(out []byte, y int) {
			for x, index := range p.Pix[y*p.Stride:][:len(out)] {
				out[x] = shades[index]
			}
		}
	case *image.RGBA:
		return func(out []byte, y int) {
			for x := range out {
				c := p.Pix[y*p.Stride+4*x:][:4]
				out[x] = overWhite(color.RGBA{c[0], c[1], c[2], c[3]}.RGBA())
			}
		}
	case *image.NRGBA:
		return func(out []byte, y int) {
			for x := range out {
				c := p.Pix[y*p.Stride+4*x:][:4]
				out[x] = overWhite(color.NRGBA{c[0], c[1], c[2], c[3]}.RGBA())
			}
		}
	}
	// Every standard picture has RGBA64At, which unlike At does not allocate.
	wide, origin := picture.(image.RGBA64Image), picture.Bounds().Min
	return func(out []byte, y int) {
		for x := range out {
			out[x] = overWhite(wide.RGBA64At(origin.X+x, origin.Y+y).RGBA())
		}
	}
}

// overWhite is the BT.601 brightness of a premultiplied colour laid on white.
func overWhite(r, g, b, a uint32) byte {
	return byte(((19595*r+38470*g+7471*b+1<<15)>>16 + 0xffff - a) >> 8)
}

// copyPicture fills dst from a freshly decoded picture, if that is the same size.
func copyPicture(dst *image.Gray, picture image.Image) bool {
	return picture.Bounds().Size() == dst.Rect.Size() && copyLuma(dst, toGray(picture).Pix, dst.Rect.Dx(), 1)
}
