//go:build linux

package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// room is a bad link that several sites share. Every camera may see any frame that any screen has shown.
type room struct {
	random *rand.Rand
	shown  []string
}

func (r *room) join(s *site) {
	s.ToWorkstation = r.link(func(text string) { s.Workstation.Receive(text) })
	s.ToPhone = r.link(s.Phone.Receive)
}

func (r *room) link(receive func(string)) func(qrwire.Frame) {
	var held string
	return func(frame qrwire.Frame) {
		text := frame.Text
		if text == "" {
			return
		}
		r.shown = append(r.shown, text)
		count("link frames", 1)
		switch r.random.IntN(10) {
		case 0, 1, 2: // lost
		case 3:
			receive(text)
			receive(text)
		case 4: // overtaken by the frames after it
			receive(held)
			held = text
		case 5:
			digit := len(qrwire.Prefix) + r.random.IntN(len(text)-len(qrwire.Prefix))
			receive(text[:digit] + fmt.Sprint(r.random.IntN(10)) + text[digit+1:])
		case 6:
			if data := whole(text); data != nil {
				receive(flipped(data, r.random.IntN(8*len(data))))
			}
		case 7:
			receive(pick(r.random, r.shown))
		default:
			receive(text)
			receive(r.shown[max(0, len(r.shown)-1-r.random.IntN(50))])
		}
	}
}

// whole returns the message of a frame that holds all of one, and else nil.
func whole(text string) []byte {
	data, _ := new(qrwire.Receiver).Add(text)
	return data
}

// flipped returns a frame, with a good checksum, of data with one bit changed.
func flipped(data []byte, bit int) string {
	data = slices.Clone(data)
	data[bit/8] ^= 1 << (bit % 8)
	return must(qrwire.Single(qrwire.ToWebcam, data)).Text
}

// errand is one act at one site, and what its owner means to do.
type errand struct {
	*site
	id      string
	pending *rig.Pending
	intent  outcome.Outcome
	decided bool
}

func (e *errand) step() {
	e.Step()
	act := e.Phone.Views.Get().Act
	switch {
	case act == nil:
	case act.Stage == phone.Ended || act.Act.Values[0].Text != e.id:
		e.Phone.Dismiss()
		e.Phone.Reopen()
	case e.decided:
	case e.intent == outcome.Allow:
		e.decided = e.ReadAndApprove(act.ID) == nil
	case e.intent == outcome.Denied:
		e.decided = e.Phone.Deny(act.ID) == nil
	default:
		e.pending.Withdraw()
		e.pending.Wait()
	}
}

func TestABadLinkChangesNoDecision(t *testing.T) {
	t.Parallel()
	r := &room{random: random(0)}
	var sites []*site
	for i := range 3 {
		s := newSite(t, siteOptions{heartbeat: i == 0, Options: rig.Options{Skew: time.Duration(i-1) * 3 * time.Hour}})
		r.join(s)
		sites = append(sites, s)
	}
	for round := range size(6, 300) {
		var errands []*errand
		for _, s := range sites {
			s.Advance(time.Minute) // past any pause after a denial
			intents := []outcome.Outcome{outcome.Allow, outcome.Allow, outcome.Denied, outcome.Withdrawn}
			e := &errand{site: s, id: fmt.Sprint(round), intent: pick(r.random, intents)}
			e.pending = s.ask(e.id, "note=x"+strings.Repeat("y", pick(r.random, []int{0, 0, 900})))
			errands = append(errands, e)
		}
		for len(errands) > 0 {
			errands = slices.DeleteFunc(errands, func(e *errand) bool {
				e.step()
				if e.Workstation.Views.Get().Stage != "" {
					return false
				}
				if reply := e.pending.Wait(); reply.Outcome != e.intent {
					t.Fatalf("act %s ended %s (%s), but the owner chose %s",
						e.id, reply.Outcome, reply.Reason, e.intent)
				}
				effects := e.effects()
				e.checkOutcome(e.id, e.intent, effects[e.id])
				if e.uses() != int64(len(effects)) {
					t.Fatalf("%d acts charged, and %d ran", e.uses(), len(effects))
				}
				count("acts over a bad link", 1)
				return true
			})
		}
	}
}

func TestNoChangedBitOfAnApprovalChangesAnything(t *testing.T) {
	t.Parallel()
	for _, heartbeat := range []bool{false, true} {
		s := newSite(t, siteOptions{heartbeat: heartbeat})
		pending := s.ask("1")
		check(s.Approve())
		text, db := s.Phone.Views.Get().Frame.Text, s.beside("workstation")
		approval, version := whole(text), number(db, "PRAGMA data_version")
		for bit := 0; bit < 8*len(approval); bit += size(3, 1) {
			verdict := s.Workstation.Receive(flipped(approval, bit))
			if verdict.State == pulse.Live || number(db, "PRAGMA data_version") != version {
				t.Fatalf("bit %d was changed, and the workstation acted or wrote: %+v", bit, verdict)
			}
			count("forged approvals", 1)
		}
		if s.Workstation.Receive(text).State != pulse.Live || pending.Wait().Outcome != outcome.Allow {
			t.Fatal("the forgeries blocked the real approval")
		}
	}
}
