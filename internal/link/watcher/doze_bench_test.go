//go:build unix

package watcher

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/camera"
)

// emptyRoom stands in for a 720p MJPEG webcam. It decodes each frame that it delivers.
type emptyRoom struct {
	jpeg     []byte
	interval time.Duration
}

func (r *emptyRoom) Pace(interval time.Duration) { r.interval = interval }
func (r *emptyRoom) Close() error                { return nil }

func (r *emptyRoom) Next(ctx context.Context) (*image.Gray, error) {
	time.Sleep(max(r.interval, frameTime))
	picture, err := jpeg.Decode(bytes.NewReader(r.jpeg))
	if err != nil {
		return nil, err
	}
	colour := picture.(*image.YCbCr)
	return &image.Gray{Pix: colour.Y, Stride: colour.YStride, Rect: colour.Rect}, ctx.Err()
}

func processTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkWatchingAnEmptyRoom(b *testing.B) {
	scene := image.NewYCbCr(image.Rect(0, 0, 1280, 720), image.YCbCrSubsampleRatio420)
	for i := range scene.Y {
		scene.Y[i] = uint8(60 + i%1280/160*12 + i/1280/90%3*25 + rand.IntN(6))
	}
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, scene, nil); err != nil {
		b.Fatal(err)
	}
	for name, stillness := range map[string]time.Duration{"awake": 0, "dozing": 100 * time.Millisecond} {
		b.Run(name, func(b *testing.B) {
			w := New(func(string) (camera.Source, error) { return &emptyRoom{jpeg: encoded.Bytes()}, nil }, nil)
			w.DozeAfter(stillness)
			w.Want(true, "")
			go w.Run(b.Context())
			time.Sleep(time.Second)
			before := processTime()
			for b.Loop() {
				time.Sleep(time.Second)
			}
			b.ReportMetric(100*float64(processTime()-before)/float64(b.Elapsed()), "%core")
		})
	}
}
