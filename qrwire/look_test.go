package qrwire

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func everyLook() (looks []Look) {
	for look := Look(0); look == 0 || look.known(); look++ {
		looks = append(looks, look)
	}
	return append(looks, 200)
}

// play calls see with each frame of a minute, during which the message is renewed twice a second.
func play(t *testing.T, sender *Sender, size int, see func(at time.Duration, frame Frame)) {
	for at, renewAt := time.Duration(0), time.Duration(0); at < time.Minute; {
		if at >= renewAt && size < 1000 {
			renewAt = at + time.Second/2
			if err := sender.Renew(noise(uint64(at), size)); err != nil {
				t.Fatal(err)
			}
		}
		frame := sender.Next()
		see(at, frame)
		at += frame.Hold
	}
}

// A flash is two changes, so this is twice as strict as the usual limit of three flashes a second.
func TestWhiteChangesByOneStepAndUnderThreeTimesASecond(t *testing.T) {
	for _, size := range []int{30, 141, 176, 253, 506, 900, 5000} {
		senders := map[string]*Sender{"the monitor": sending(t, ToPhone, noise(1, size))}
		for _, look := range everyLook() {
			sender := sending(t, ToWebcam, noise(1, size))
			sender.StartAt(look)
			senders[fmt.Sprint("look ", look)] = sender
		}
		for name, sender := range senders {
			white, since := -1, time.Duration(0)
			play(t, sender, size, func(at time.Duration, frame Frame) {
				next := slices.Index(whites, frame.White)
				if next == white {
					return
				}
				if white >= 0 && (at-since <= time.Second/3 || next != white+1 && next != white-1) {
					t.Fatalf("%s, %d bytes: from %d to %d after %v", name, size, whites[white], frame.White, at-since)
				}
				white, since = next, at
			})
		}
	}
}

func TestASearchStartsWhereItIsToldAndTriesEveryWhiteAndCoarseness(t *testing.T) {
	for _, look := range everyLook() {
		sender := sending(t, ToWebcam, noise(1, 141))
		sender.StartAt(look)
		var receiver Receiver
		var inParts time.Duration
		var before Look
		whitesRead, coarsenessesRead := map[int]bool{}, map[int]bool{}
		play(t, sender, 141, func(at time.Duration, frame Frame) {
			message, _ := receiver.Add(frame.Text)
			shown := receiver.Look()
			moved := at == 0 && shown != look || at < knownHold && shown.white() != look.white()
			if look.known() && moved || frame.White != whites[shown.white()] {
				t.Fatalf("from look %d: look %d with white %d at %v", look, shown, frame.White, at)
			}
			if shown.coarse() && before.coarse() && !look.coarse() {
				t.Fatalf("from look %d: two parts in a row at %v", look, at)
			}
			before = shown
			if shown.coarse() {
				inParts += frame.Hold
			}
			if message != nil && at < 25*time.Second {
				whitesRead[shown.white()], coarsenessesRead[shown.coarseness()] = true, true
			}
		})
		if len(whitesRead) != len(whites) || len(coarsenessesRead) != len(capacities) {
			t.Errorf("from look %d: whites %v, coarsenesses %v", look, whitesRead, coarsenessesRead)
		}
		if look.known() && !look.coarse() && inParts > time.Minute/25 {
			t.Errorf("from look %d: %v of a minute in parts", look, inParts)
		}
	}
}

func TestTheBestLookIsWholeThenOftenReadThenUsual(t *testing.T) {
	usual, dim, dimmest, coarse := lookOf(0, usualWhite), lookOf(0, 1), lookOf(0, 0), lookOf(1, usualWhite)
	for want, reads := range map[Look][]Look{
		0:       {0, 200},
		usual:   {dim, usual, dimmest},
		dim:     {usual, dim, dim},
		dimmest: {coarse, coarse, dimmest},
		coarse:  {coarse, lookOf(2, 0), lookOf(2, 0)},
	} {
		var tally Tally
		for _, look := range reads {
			tally.Add(look)
		}
		if got := tally.Best(); got != want {
			t.Errorf("of %v: %d, not %d", reads, got, want)
		}
	}
}
