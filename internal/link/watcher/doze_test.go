package watcher

import (
	"image"
	"image/color"
	"image/draw"
	"testing"
	"testing/synctest"
	"time"
)

func TestItDozesUntilSomethingMoves(t *testing.T) {
	room := func(light uint8, hand image.Rectangle) *image.Gray {
		picture := image.NewGray(image.Rect(0, 0, 320, 240))
		draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{Y: light}), image.Point{}, draw.Src)
		draw.Draw(picture, hand, image.Black, image.Point{}, draw.Src)
		return picture
	}
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, room(100, image.Rectangle{}))
		d.DozeAfter(2 * time.Second)
		d.Want(true, "")
		want := func(wait time.Duration, dozing bool, next *image.Gray) {
			t.Helper()
			d.after(wait, func() { d.picture = next })
			if d.Dozing() != dozing {
				t.Fatalf("dozing is %v", !dozing)
			}
		}
		want(time.Second, false, d.picture)
		want(2*time.Second, true, room(140, image.Rectangle{}))
		want(time.Second, true, room(140, image.Rect(100, 100, 140, 140)))
		want(2*frameTime, false, d.picture)
		want(3*time.Second, true, d.picture)
		d.Stir()
		want(0, false, d.picture)
	})
}
