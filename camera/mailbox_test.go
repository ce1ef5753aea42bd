package camera

import (
	"errors"
	"image"
	"slices"
	"testing"
	"time"
)

func TestMailboxGivesTheNewestFrameAndKeepsItStill(t *testing.T) {
	box := newMailbox()
	put := func(shade byte, whole bool) {
		box.put(1, 1, func(dst *image.Gray) bool { dst.Pix[0] = shade; return whole })
	}
	put(1, true)
	put(2, true)
	put(3, false)
	held, err := box.Next(t.Context())
	must(t, err)
	for shade := range byte(10) {
		put(10+shade, true)
	}
	if held.Pix[0] != 2 {
		t.Errorf("the frame in hand is %d, want 2", held.Pix[0])
	}
	if frame, _ := box.Next(t.Context()); frame.Pix[0] != 19 {
		t.Errorf("the next frame is %d, want 19", frame.Pix[0])
	}
	if n := testing.AllocsPerRun(10, func() { put(0, true); _, _ = box.Next(t.Context()) }); n != 0 {
		t.Errorf("a frame costs %v allocations", n)
	}

	time.AfterFunc(time.Millisecond, func() { box.fail(ErrUnplugged); box.fail(errClosed) })
	if _, err := box.Next(t.Context()); !errors.Is(err, ErrUnplugged) {
		t.Errorf("got %v, want the first error", err)
	}
}

func TestCopyLumaHonoursStridesAndRefusesShortBuffers(t *testing.T) {
	padded := []byte{1, 0, 2, 0, 9, 9, 3, 0, 4}
	dst := image.NewGray(image.Rect(0, 0, 2, 2))
	if copyLuma(dst, padded[:8], 6, 2) || copyLuma(dst, padded, 2, 2) {
		t.Error("took a buffer that is too short")
	}
	if !copyLuma(dst, padded, 6, 2) || !slices.Equal(dst.Pix, []byte{1, 2, 3, 4}) {
		t.Errorf("got %v", dst.Pix)
	}
}

func TestAPacedMailboxDecodesNoFrameBetweenItsTimes(t *testing.T) {
	box, decoded := newMailbox(), 0
	for _, interval := range []time.Duration{time.Hour, time.Hour, time.Hour, 0} {
		box.Pace(interval)
		box.put(1, 1, func(*image.Gray) bool { decoded++; return true })
	}
	if decoded != 2 {
		t.Errorf("%d frames were decoded, want the first and the last", decoded)
	}
}
