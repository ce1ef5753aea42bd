//go:build js

// Command scanner gives a page our scanner, as scanOurs(pixels, width, height, first), for bench/web.
package main

import (
	"image"
	"slices"
	"strings"
	"syscall/js"

	"github.com/pulse-qr/pulse-qr/camera/scan"
)

func main() {
	scanner := scan.New()
	var frame image.Gray
	js.Global().Set("scanOurs", js.FuncOf(func(_ js.Value, args []js.Value) any {
		width, height := args[1].Int(), args[2].Int()
		frame.Pix = slices.Grow(frame.Pix[:0], width*height)[:width*height]
		frame.Stride, frame.Rect = width, image.Rect(0, 0, width, height)
		js.CopyBytesToGo(frame.Pix, args[0])
		if args[3].Bool() {
			scanner.Reset()
		}
		return strings.Join(scanner.Scan(&frame).Texts, "\n")
	}))
	select {}
}
