package heartrate

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// bench is a Monitor on a scripted radio, in a synctest bubble.
type bench struct {
	*Monitor
	t       *testing.T
	started time.Time
	calls   chan call
	active  atomic.Int32
	told    atomic.Pointer[Status] // as the last call of changed saw it
}

// call is a Scan or Listen in progress.
type call struct {
	strap    Strap
	found    func(Strap)
	notified func([]byte)
	end      chan error
}

func (b *bench) Scan(ctx context.Context, found func(Strap)) error {
	return b.serve(ctx, call{found: found})
}

func (b *bench) Listen(ctx context.Context, strap Strap, notified func([]byte)) error {
	return b.serve(ctx, call{strap: strap, notified: notified})
}

func (b *bench) serve(ctx context.Context, c call) error {
	if b.active.Add(1) > 1 {
		b.t.Error("two calls use the radio at once")
	}
	defer b.active.Add(-1)
	c.end = make(chan error)
	b.calls <- c
	select {
	case err := <-c.end:
		return err
	case <-ctx.Done():
		time.Sleep(time.Second) // disconnecting takes a while
		return ctx.Err()
	}
}

func onBench(t *testing.T, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{t: t, started: time.Now(), calls: make(chan call, 10)}
		b.Monitor = NewMonitor(b, func() time.Duration { return time.Since(b.started) }, func() {
			status := b.Status() // would deadlock under the Monitor's lock
			b.told.Store(&status)
		})
		test(b)
		b.Pause()
		time.Sleep(time.Minute)
		if b.active.Load() != 0 {
			t.Error("the radio is in use after Pause")
		}
	})
}

// expect checks the state, and that changed has told of it. A bpm of 0 means no reading.
func (b *bench) expect(state State, bpm int, words string) {
	b.t.Helper()
	reading, ok := b.Latest()
	if ok != (bpm != 0) || reading.BPM != bpm || reading.Contact != (state == Live) {
		b.t.Fatalf("Latest is %+v, %v; want %d", reading, ok, bpm)
	}
	synctest.Wait()
	if told := b.told.Load(); told.State != state || !strings.Contains(told.Message, words) {
		b.t.Fatalf("told %+v, want state %d and %q", told, state, words)
	}
}

var chest = Strap{Label: "Chest", ID: "1"}

func TestSearchListsStrapsAndNeverPicks(t *testing.T) {
	onBench(t, func(b *bench) {
		b.Search()
		scan := <-b.calls
		unruly := Strap{"\x1b[2J\u202eArm\n" + strings.Repeat("m", 99), "3"}
		for _, strap := range []Strap{{"", "1"}, chest, {"", "1"}, {"", "2"}, unruly} {
			scan.found(strap)
		}
		time.Sleep(time.Minute)
		b.expect(Searching, 0, "pick it")
		want := []Strap{chest, {"Unnamed strap", "2"}, {"[2JArm" + strings.Repeat("m", maxLabel-6), "3"}}
		if got := b.Status().Straps; !slices.Equal(got, want) || len(b.calls) > 0 {
			t.Errorf("listed %q, with %d more calls", got, len(b.calls))
		}

		scan.end <- ErrOff
		synctest.Wait()
		b.expect(Unavailable, 0, "The Bluetooth radio is off: turn it on.")
		<-b.calls
		time.Sleep(2 * retryDelay)
		b.expect(Searching, 0, "")
	})
}

func TestEachNotificationReplacesTheLast(t *testing.T) {
	onBench(t, func(b *bench) {
		b.Use(chest)
		link := <-b.calls
		b.expect(Connecting, 0, "")
		time.Sleep(7 * time.Second)
		link.notified([]byte{6, 70})
		time.Sleep(time.Second)
		b.expect(Live, 70, "")
		if reading, _ := b.Latest(); reading.At != 7*time.Second {
			t.Errorf("arrival is %v", reading.At)
		}
		link.notified([]byte{4, 71})
		b.expect(NoContact, 71, "no skin contact")
		link.notified([]byte{2, 72})
		b.expect(ContactUnsupported, 72, "this strap does not report skin contact")
		link.notified([]byte{6, 73})
		link.notified([]byte{6, 74, 0})
		b.expect(Unavailable, 0, "not valid")
		link.notified([]byte{6, 75})
		b.expect(Live, 75, "")
		time.Sleep(silenceLimit + time.Millisecond)
		b.expect(Unavailable, 0, "not sending")
	})
}

func TestALostLinkForgetsAndReconnects(t *testing.T) {
	onBench(t, func(b *bench) {
		b.Use(chest)
		lost := <-b.calls
		lost.notified([]byte{6, 70})
		lost.end <- ErrLost
		synctest.Wait()
		lost.notified([]byte{6, 71})
		b.expect(Unavailable, 0, "was lost")

		link := <-b.calls
		link.notified([]byte{6, 72})
		b.expect(Live, 72, "")
	})
}

func TestPauseForgetsAndResumeReturnsToTheSameStrap(t *testing.T) {
	onBench(t, func(b *bench) {
		b.Use(chest)
		old := <-b.calls
		old.notified([]byte{6, 70})
		b.Pause()
		old.notified([]byte{6, 71})
		b.expect(Paused, 0, "")

		b.Resume()
		old.notified([]byte{6, 72})
		b.expect(Connecting, 0, "")
		link := <-b.calls
		link.notified([]byte{6, 73})
		b.Resume()
		b.expect(Live, 73, "")
		if link.strap != chest {
			t.Errorf("reconnected to %v", link.strap)
		}

		b.Use(Strap{ID: "2"})
		link.notified([]byte{6, 74})
		b.expect(Connecting, 0, "")
	})
}
