package camera

import "image"

// darkenBackdrop lays a picture on black if nearly all that it draws is light, as a code made for a dark page is.
// On entry, gray is the picture laid on white.
func darkenBackdrop(gray *image.Gray, picture image.Image) {
	source, ok := picture.(interface {
		image.RGBA64Image
		Opaque() bool
	})
	if !ok || source.Opaque() {
		return
	}
	origin, width := picture.Bounds().Min, gray.Rect.Dx()
	transparency := func(i int) byte {
		return 0xff - byte(source.RGBA64At(origin.X+i%width, origin.Y+i/width).A>>8)
	}
	// Dark modules are about half of a code, and a logo in a light one is far less.
	const light, darkShare = 160, 5
	drawn, dark := 0, 0
	for i, shade := range gray.Pix {
		if transparency(i) < 0x80 {
			drawn++
			if shade < light {
				dark++
			}
		}
	}
	if dark*darkShare >= drawn {
		return
	}
	for i, shade := range gray.Pix {
		gray.Pix[i] -= min(shade, transparency(i))
	}
}
