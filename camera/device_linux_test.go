//go:build !android

package camera

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestBestMode(t *testing.T) {
	for name, modes := range map[string][]mode{ // the best comes last
		"USB 2 webcam": {
			{"YUYV", 640, 480, 30}, {"YUYV", 1280, 720, 10}, {"MJPG", 1920, 1080, 30}, {"MJPG", 1280, 720, 30},
		},
		"USB 3 webcam":         {{"MJPG", 1280, 720, 60}, {"YUYV", 3840, 2160, 30}, {"NV12", 1280, 720, 30}},
		"no JPEG":              {{"YUYV", 640, 480, 30}, {"YUYV", 1280, 720, 10}},
		"large is too slow":    {{"YUYV", 1280, 720, 5}, {"YUYV", 320, 240, 30}, {"YUYV", 640, 480, 30}},
		"too large beats tiny": {{"MJPG", 640, 480, 30}, {"MJPG", 1920, 1080, 30}},
	} {
		if got := bestMode(modes); got != modes[len(modes)-1] {
			t.Errorf("%s: chose %v", name, got)
		}
	}
}

func TestRankLeavesOutInfrared(t *testing.T) {
	grey, vga, hd := []mode{{"GREY", 640, 360, 30}}, []mode{{"YUYV", 640, 480, 30}}, []mode{{"MJPG", 1280, 720, 30}}
	var got []string
	for _, n := range rank([]node{
		{"face unlock", "HP Wide Vision FHD Camera: HP W", "usb-1", grey},
		{"built in", "HP Wide Vision FHD Camera: HP W", "usb-1", vga},
		{"lone infrared", "Integrated IR Camera: Integrate", "usb-2", grey},
		{"doubtful", "Integrated IR Camera: Integrate", "usb-3", hd},
		{"monochrome", "Mirror Mono", "usb-4", grey},
		{"sharp", "HD Pro Webcam C920", "usb-5", hd},
	}) {
		got = append(got, n.path)
	}
	if want := []string{"sharp", "built in", "monochrome", "doubtful"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMediaControllerNodesAreNoCameras(t *testing.T) {
	for caps, want := range map[uint32]bool{0x04200001: true, 0x04a00000: false, 0x24a00001: false} {
		if got := (capability{deviceCaps: caps}).streamsVideo(); got != want {
			t.Errorf("%#x: got %v", caps, got)
		}
	}
}

func TestTheNextCameraIsTriedUntilOneGivesFrames(t *testing.T) {
	for ids, want := range map[string]error{
		"silent refused good silent": nil, "silent refused": ErrBusy, "refused silent": ErrRefused, "": ErrMissing,
	} {
		synctest.Test(t, func(t *testing.T) {
			var devices []Device
			for id := range strings.FieldsSeq(ids) {
				devices = append(devices, Device{ID: id})
			}
			source, err := firstWorking(devices, openByName)
			if err == nil {
				defer source.Close()
				_, err = source.Next(t.Context())
			}
			if !errors.Is(err, want) {
				t.Errorf("%q: got %v, want %v", ids, err, want)
			}
		})
	}
}

func openByName(id string) (Source, error) {
	if id == "refused" {
		return nil, ErrRefused
	}
	return startStream(func(ctx context.Context, box *mailbox) error {
		return pump(ctx, box, func() error {
			time.Sleep(time.Second)
			box.put(1, 1, func(*image.Gray) bool { return id == "good" })
			return nil
		})
	}), nil
}

// withoutHuffmanTables strips a JPEG as many cameras do.
func withoutHuffmanTables(whole []byte) []byte {
	at := bytes.Index(whole, []byte{0xff, 0xc4})
	return slices.Concat(whole[:at], whole[at+2+int(binary.BigEndian.Uint16(whole[at+2:])):])
}

func TestMJPEG(t *testing.T) {
	whole := asJPEG(t, halves(image.NewRGBA(odd), color.White))
	bare := withoutHuffmanTables(whole)
	if _, err := jpeg.Decode(bytes.NewReader(bare)); err == nil {
		t.Fatal("the tables are still there")
	}
	mjpeg := layout{mode: mode{format: formatMJPEG}}
	for _, buffer := range [][]byte{whole, bare, append(bare, 0, 0, 0)} {
		dst := image.NewGray(odd)
		if !mjpeg.convert(dst, buffer) {
			t.Fatal("refused a good frame")
		}
		checkHalves(t, dst, 255)
	}
	for _, buffer := range [][]byte{nil, bare[:len(bare)-30], asJPEG(t, image.NewGray(image.Rect(0, 0, 8, 8)))} {
		if mjpeg.convert(image.NewGray(odd), buffer) {
			t.Errorf("took a bad frame of %d bytes", len(buffer))
		}
	}
}

func TestAQuietCameraIsReported(t *testing.T) {
	for frames, want := range []error{ErrBusy, ErrUnplugged} {
		synctest.Test(t, func(t *testing.T) {
			box := newMailbox()
			err := pump(context.Background(), box, func() error {
				time.Sleep(time.Second)
				frames--
				box.put(1, 1, func(*image.Gray) bool { return frames >= 0 })
				return nil
			})
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}

func BenchmarkConvert720p(b *testing.B) {
	dst := image.NewGray(image.Rect(0, 0, wantWidth, wantHeight))
	scene := image.NewRGBA(dst.Rect)
	for i := range scene.Pix {
		scene.Pix[i] = byte(i/64 + i*i>>7%16)
	}
	buffers := map[string][]byte{
		"YUYV":      scene.Pix,
		"NV12":      scene.Pix,
		formatMJPEG: withoutHuffmanTables(asJPEG(b, scene)),
	}
	for format, buffer := range buffers {
		b.Run(format, func(b *testing.B) {
			l := layout{mode: mode{format: format, width: wantWidth, height: wantHeight}}
			for b.Loop() {
				if !l.convert(dst, buffer) {
					b.Fatal("refused")
				}
				measure(dst)
			}
		})
	}
}
