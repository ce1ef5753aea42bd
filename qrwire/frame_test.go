package qrwire

import (
	"fmt"
	"slices"
	"testing"

	"github.com/makiuchi-d/gozxing/qrcode/decoder"
)

func TestEveryFramesPictureDecodes(t *testing.T) {
	for _, leg := range []Leg{ToPhone, ToWebcam} {
		for _, size := range []int{1, 141, 1200} {
			sender := sending(t, leg, noise(1, size))
			for range 30 {
				frame := sender.Next()
				picture := frame.Picture()
				const quiet = 4
				modules := make([][]bool, picture.Rect.Dy()-2*quiet)
				for y := range modules {
					for x := range modules {
						modules[y] = append(modules[y], picture.GrayAt(quiet+x, quiet+y).Y == 0)
					}
				}
				read, err := decoder.NewDecoder().DecodeBoolMapWithoutHint(modules)
				if err != nil || read.GetText() != frame.Text || slices.Max(picture.Pix) != frame.White {
					t.Fatalf("%+v does not read back: %v", frame, err)
				}
			}
		}
	}
}

func TestCapacitiesFillTheirVersions(t *testing.T) {
	for version, capacity := range map[int]int{3: version3, 5: version5, 10: version10, 13: version13, 20: version20} {
		part := Frame{Text: packet{need: 2, data: noise(1, capacity)}.text(), Level: LevelL}
		if side := part.Picture().Rect.Dx(); side != 25+4*version {
			t.Errorf("%d bytes take version %d, not %d", capacity, (side-25)/4, version)
		}
	}
}

func TestEnlargedRepeatsEachModule(t *testing.T) {
	frame := Frame{Text: wholeText([]byte("hello"))}
	small, large := frame.Picture(), frame.Enlarged(3)
	if large.Rect.Size() != small.Rect.Size().Mul(3) || small.Pix[0] != 255 {
		t.Fatalf("%v from %v, with a border of %d", large.Rect, small.Rect, small.Pix[0])
	}
	for i, gray := range large.Pix {
		if x, y := i%large.Stride, i/large.Stride; gray != small.GrayAt(x/3, y/3).Y {
			t.Fatalf("pixel %d,%d differs", x, y)
		}
	}
	if !(Frame{}).Picture().Rect.Empty() {
		t.Error("the zero Frame has a picture")
	}
}

func BenchmarkPicture(b *testing.B) {
	for _, size := range []int{141, version20} {
		b.Run(fmt.Sprint(size, " bytes"), func(b *testing.B) {
			frame, _ := Single(ToPhone, noise(1, size))
			for b.Loop() {
				frame.Picture()
			}
		})
	}
}

func BenchmarkLongestMessage(b *testing.B) {
	message := noise(1, MaxMessage)
	for b.Loop() {
		sender := sending(b, ToPhone, message)
		var receiver Receiver
		for got := []byte(nil); got == nil; sender.Next() {
			got, _ = receiver.Add(sender.Next().Text)
		}
	}
}
