package camera

import (
	"bytes"
	"context"
	"errors"
	"image"
	"slices"
	"testing"
	"time"
)

func TestPhoneFramesAreUprightWhateverTheStride(t *testing.T) {
	plane := []byte("abc..def") // as on Android, the last row has no padding
	for turns, want := range []string{"abcdef", "daebfc", "fedcba", "cfbead"} {
		frames := newMailbox()
		run := beginFilming(frames)
		run.turns.Store(int32(turns))
		run.deliver(plane, 3, 2, 5)
		run.deliver(plane[:7], 3, 2, 5) // too short, so dropped
		run.end()
		frame, err := frames.Next(t.Context())
		if err != nil || string(frame.Pix) != want || frame.Rect.Dx() != 3-turns%2 {
			t.Errorf("%d turns: got %v, %v", turns, frame, err)
		}
	}
}

func TestTurningAndTurningBackChangesNothing(t *testing.T) {
	sides := []int{1, 2, 63, 64, 65, 130}
	for n := range len(sides) * len(sides) * 3 {
		width, height, turns := sides[n%6], sides[n/6%6], 1+n/36
		original, back := image.NewGray(image.Rect(0, 0, width, height)), image.NewGray(image.Rect(0, 0, width, height))
		for i := range original.Pix {
			original.Pix[i] = byte(i % 251)
		}
		if turns != 2 {
			width, height = height, width
		}
		turned := image.NewGray(image.Rect(0, 0, width, height))
		if !turnLuma(turned, original.Pix, original.Stride, turns) ||
			!turnLuma(back, turned.Pix, turned.Stride, 4-turns) ||
			!bytes.Equal(back.Pix, original.Pix) {
			t.Errorf("%v changed after %d turns", original.Rect, turns)
		}
	}
}

func TestUprightTurns(t *testing.T) {
	for _, c := range []struct {
		side                  string
		sensor, display, want int
	}{
		{Back, 90, 0, 1}, {Back, 90, 1, 0}, {Back, 90, 3, 2}, {Back, 270, 0, 3}, {Back, 0, 1, 3},
		{Front, 270, 0, 3}, {Front, 270, 1, 0}, {Front, 270, 3, 2}, {Front, 90, 0, 1},
	} {
		if got := uprightTurns(c.side, c.sensor, c.display); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestPhoneSettings(t *testing.T) {
	const yuv, jpeg = 0x23, 0x100
	streams := []int32{
		jpeg, 1920, 1080, 0, yuv, 1920, 1080, 1, yuv, 4032, 3024, 0, yuv, 1280, 960, 0, yuv, 640, 480, 0, yuv,
	}
	with1080p := append([]int32{yuv, 1280, 720, 0, yuv, 1920, 1080, 0}, streams...)
	if width, height := pickSize(with1080p); width != 1920 || height != 1080 {
		t.Errorf("picked %dx%d over 1080p", width, height)
	}
	if width, height := pickSize(streams); width != 1280 || height != 960 {
		t.Errorf("picked %dx%d", width, height)
	}
	if width, _ := pickSize(streams[:8]); width != 0 {
		t.Errorf("picked a width of %d from no outputs", width)
	}
	for _, c := range []struct{ got, want []int32 }{
		{pickFrameRates([]int32{15, 15, 7, 30, 30, 30, 24, 24, 60, 60, 1}), []int32{30, 30}},
		{pickFrameRates(nil), nil},
		{pickExposure([]int32{-24, 24}, []int32{1, 6}), []int32{-6}},
		{pickExposure([]int32{0, 0}, []int32{1, 2}), []int32{0}},
		{pickExposure([]int32{0, 0}, []int32{0, 1}), nil},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

func TestClosingAPhoneCameraWaitsForItsRelease(t *testing.T) {
	for _, device := range phoneDevices() {
		var released string
		source, err := openPhone(device.ID, func(ctx context.Context, side string, _ *mailbox) error {
			<-ctx.Done()
			released = side
			return ctx.Err()
		})
		if err != nil || source.Close() != nil || released != device.ID {
			t.Fatalf("released %q: %v", released, err)
		}
		if _, err := source.Next(t.Context()); !errors.Is(err, errClosed) {
			t.Error(err)
		}
	}
	if _, err := openPhone("/dev/video0", nil); !errors.Is(err, ErrMissing) {
		t.Error(err)
	}
}

func TestNativeFailureReachesNextAndLateCallbacksFindNothing(t *testing.T) {
	for _, failure := range []error{errOtherApp, errNoLens} {
		var number uintptr
		source, _ := openPhone("", func(ctx context.Context, _ string, frames *mailbox) error {
			run := beginFilming(frames)
			defer run.end()
			number = run.number
			withFilming(number, func(run *filming) { run.abort(failure) })
			return run.watch(ctx, time.Tick(filmingTick), func() error { return nil })
		})
		if _, err := source.Next(t.Context()); !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
		withFilming(number, func(*filming) { t.Error("a late callback ran") })
	}
}

func TestPhoneCameraThatFallsSilentFails(t *testing.T) {
	const lively = 3 * ticksToStall
	run, ticks, count := beginFilming(newMailbox()), make(chan time.Time), 0
	defer run.end()
	close(ticks)
	err := run.watch(t.Context(), ticks, func() error {
		count++
		if count <= lively {
			run.deliver([]byte{0}, 1, 1, 1)
		}
		return nil
	})
	if !errors.Is(err, errNoFrames) || count != lively+ticksToStall {
		t.Errorf("after %d ticks: %v", count, err)
	}
}

func BenchmarkTurnPhoneFrame(b *testing.B) {
	plane, frame := make([]byte, phoneWidth*phoneHeight), image.NewGray(image.Rect(0, 0, phoneHeight, phoneWidth))
	for b.Loop() {
		turnLuma(frame, plane, phoneWidth, 1)
	}
}
