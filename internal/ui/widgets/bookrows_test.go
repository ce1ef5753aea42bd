package widgets

import (
	"image/color"
	"testing"

	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/test"
)

func TestTheReadersDescendersAreWhole(t *testing.T) {
	test.NewApp()
	text := canvas.NewText("gjpqy", color.Black)
	text.TextSize, text.TextStyle = codeFace.size, codeFace.style
	picture := software.Render(container.NewStack(canvas.NewRectangle(color.White), text), Theme())
	// A letter that was cut would still be dark in the last row.
	bottom := picture.Bounds().Max.Y - 1
	for x := range picture.Bounds().Dx() {
		if gray := color.GrayModel.Convert(picture.At(x, bottom)).(color.Gray); gray.Y < 0xc0 {
			t.Fatalf("the last row has ink at %d", x)
		}
	}
}
