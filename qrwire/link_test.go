package qrwire

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// noise is a message that does not compress.
func noise(seed uint64, size int) []byte {
	message := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(message)
	return message
}

func anyMessage(t *rapid.T, shortest, longest int) []byte {
	message := noise(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(shortest, longest).Draw(t, "size"))
	// A tail of zeros both compresses and looks like padding.
	clear(message[rapid.IntRange(0, len(message)).Draw(t, "zeros from"):])
	return message
}

var anyLeg = rapid.SampledFrom([]Leg{ToPhone, ToWebcam})

func sending(t rapid.TB, leg Leg, message []byte) *Sender {
	sender, err := NewSender(leg, message)
	if err != nil {
		t.Fatal(err)
	}
	return sender
}

// allParts is every frame of message at one density.
func allParts(t rapid.TB, message []byte, need int) []string {
	out, err := newOutgoing(message)
	if err != nil {
		t.Fatal(err)
	}
	texts := make([]string, totalParts)
	for i := range texts {
		texts[i] = out.nextPart(need).text()
	}
	return texts
}

func TestAnyKFramesFinishWithExactProgress(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		message, need := anyMessage(t, 1, 3000), rapid.IntRange(2, 40).Draw(t, "need")
		texts := rapid.Permutation(allParts(t, message, need)).Draw(t, "order")
		var receiver Receiver
		for i, text := range texts[:need+5] {
			for range 2 {
				got, err := receiver.Add(text)
				if done := i+1 >= need; err != nil || done != (got != nil) || done && !bytes.Equal(got, message) {
					t.Fatalf("frame %d of %d gave %d bytes, %v", i+1, need, len(got), err)
				}
				if have, total := receiver.Progress(); have != min(i+1, need) || total != need {
					t.Fatalf("frame %d of %d shows as %d of %d", i+1, need, have, total)
				}
			}
		}
	})
}

func TestMixedSendersSurviveLossAndDamage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		messages := [][]byte{anyMessage(t, 1, 5000), anyMessage(t, 1, 5000)}
		senders := []*Sender{
			sending(t, anyLeg.Draw(t, "leg"), messages[0]), sending(t, anyLeg.Draw(t, "leg"), messages[1]),
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "luck"), 0))
		var receiver Receiver
		var arrived [2]bool
		for shown := 0; arrived != [2]bool{true, true}; shown++ {
			if shown == 5000 {
				t.Fatalf("arrived: %v", arrived)
			}
			who := random.IntN(2)
			text := []byte(senders[who].Next().Text)
			switch random.IntN(4) {
			case 0:
				continue
			case 1:
				digit := &text[len(Prefix)+random.IntN(len(text)-len(Prefix))]
				*digit = '0' + (*digit-'0'+1+byte(random.IntN(9)))%10
				if got, err := receiver.Add(string(text)); got != nil || err == nil {
					t.Fatalf("a changed digit gave %d bytes, %v", len(got), err)
				}
				continue
			}
			got, err := receiver.Add(string(text))
			if err != nil || got != nil && !bytes.Equal(got, messages[who]) {
				t.Fatalf("a good frame gave %d bytes, %v", len(got), err)
			}
			arrived[who] = arrived[who] || got != nil
		}
	})
}

func TestApprovalStartsAsOneFrameAndCycles(t *testing.T) {
	for size, limit := range map[int]int{141: 170, 176: 210} {
		sender := sending(t, ToWebcam, noise(1, size))
		first := sender.Next()
		if bytes, _ := decodeDigits(first.Text[len(Prefix):]); len(bytes) != size+wholeOverhead || len(bytes) > limit {
			t.Errorf("%d bytes start as a frame of %d", size, len(bytes))
		}
		var coarser, dimmer, back bool
		for elapsed := first.Hold; elapsed < 6*time.Second; {
			frame := sender.Next()
			back = back || coarser && frame == first
			coarser = coarser || frame.Picture().Rect.Dx() < first.Picture().Rect.Dx()
			dimmer = dimmer || frame.White < first.White
			elapsed += frame.Hold
		}
		if !coarser || !dimmer || !back {
			t.Errorf("%d bytes: coarser %v, dimmer %v, back to one frame %v", size, coarser, dimmer, back)
		}
	}
}

// However often an approval is renewed, and to whatever length, the new message is shown promptly,
// and a camera that reads only coarse frames still gets whole messages.
func TestRenewalIsPromptAndLetsRunsFinish(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(130, 400), 1, 3).Draw(t, "sizes")
		interval := time.Duration(rapid.IntRange(50, 700).Draw(t, "interval")) * time.Millisecond
		sender := sending(t, ToWebcam, noise(0, sizes[0]))
		var coarse Receiver
		var renewals, runs int
		var waited time.Duration
		for now := time.Duration(0); now < 12*time.Second; {
			if due := int(now / interval); due > renewals {
				renewals = due
				if err := sender.Renew(noise(uint64(due), sizes[due%len(sizes)])); err != nil {
					t.Fatal(err)
				}
			}
			frame := sender.Next()
			now += frame.Hold
			if sender.renewed == nil {
				waited = 0
			}
			waited += frame.Hold
			if waited > 1200*time.Millisecond {
				t.Fatalf("a renewal waited %v", waited)
			}
			if len(frame.Text) < 300 {
				if got, _ := coarse.Add(frame.Text); got != nil {
					runs++
				}
			}
		}
		if runs < 2 {
			t.Fatalf("%d coarse runs finished", runs)
		}
	})
}

func TestRenewReplacesASingleFrameAtOnce(t *testing.T) {
	sender := sending(t, ToWebcam, []byte("old"))
	sender.Next()
	if err := sender.Renew([]byte("new")); err != nil {
		t.Fatal(err)
	}
	if sender.Renew(nil) == nil {
		t.Error("an empty renewal was accepted")
	}
	if got, _ := new(Receiver).Add(sender.Next().Text); string(got) != "new" {
		t.Errorf("shows %q", got)
	}
}

func TestLengthLimits(t *testing.T) {
	for _, leg := range []Leg{ToPhone, ToWebcam} {
		for _, size := range []int{0, MaxMessage + 1} {
			if _, err := NewSender(leg, make([]byte, size)); err == nil {
				t.Errorf("%d bytes were accepted", size)
			}
		}
		for _, message := range [][]byte{noise(1, MaxMessage), make([]byte, MaxMessage), {0}} {
			sender := sending(t, leg, message)
			var receiver Receiver
			var got []byte
			for range sender.Parts() {
				got, _ = receiver.Add(sender.Next().Text)
			}
			if !slices.Equal(got, message) {
				t.Errorf("%d bytes arrived as %d", len(message), len(got))
			}
		}
		if frame, err := Single(leg, noise(1, maxSingle)); err != nil || frame.Picture().Rect.Empty() {
			t.Errorf("the longest single frame cannot be drawn: %v", err)
		}
		if _, err := Single(leg, noise(1, maxSingle+1)); err == nil {
			t.Error("an overlong single frame was accepted")
		}
	}
	if _, err := NewSender(Leg(9), []byte("x")); err == nil {
		t.Error("an unknown leg was accepted")
	}
}
