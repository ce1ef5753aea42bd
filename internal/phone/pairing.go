package phone

import (
	"errors"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/storage/humancode"
	"github.com/pulse-qr/pulse-qr/pulse"
)

type pairing struct {
	offer  *message.Offer
	answer *message.Answer
	// hash and code are set once the workstation has revealed its nonce.
	hash pulse.Hash
	code string
}

// PairingView asks the owner to show the phone's code to the webcam, to scan the
// workstation again, and then to compare Code on both screens.
type PairingView struct {
	Workstation string
	// Code is empty until that second scan.
	Code string
	// Warning says if this workstation is already paired, or another one has its name.
	Warning string
}

func (t *pairing) tag() pulse.Tag { return t.offer.Commitment.Tag() }

func (t *pairing) describe(p *Phone, v *View) {
	v.Pairing = &PairingView{Workstation: payload.Escape(t.offer.Name), Code: t.code}
	var warnings []string
	if known, err := p.station(t.offer.Executor); err == nil && !known.Unconfirmed {
		warnings = append(warnings, "Already paired: pairing again revokes its tickets.")
	}
	namesake := func(s *station) bool { return s.Key != t.offer.Executor && s.Name == v.Pairing.Workstation }
	if slices.ContainsFunc(p.stations, namesake) {
		warnings = append(warnings, "Another paired workstation has this name.")
	}
	v.Pairing.Warning = strings.Join(warnings, " ")
}

func (p *Phone) beginPairing(offer *message.Offer) error {
	next := &pairing{offer: offer}
	if p.task != nil {
		return nil
	}
	if next.tag() == p.setAside {
		p.offerSeenAt = p.config.Uptime()
		return nil
	}
	nonce, err := pulse.NewNonce(p.config.Random)
	if err != nil {
		return err
	}
	next.answer = &message.Answer{Offer: message.HintOf(offer.Commitment), Owner: p.key.Public(), Nonce: nonce}
	next.answer.Phone = p.kind
	p.task = next
	return p.screen.show(nil, next.answer, 0)
}

// takeReveal ignores any nonce but the one to which the offer was committed.
func (p *Phone) takeReveal(t *pairing, reveal *message.Reveal) {
	if reveal.Commitment() == t.offer.Commitment {
		t.hash = message.PairingHash(t.offer, t.answer, reveal)
		t.code, p.screen = humancode.Code(t.hash), screen{}
	}
}

// ConfirmPairing pins the workstation. code is the one that the owner saw on both screens.
// The workstation counts as paired only once it has signed a hear over this pairing.
func (p *Phone) ConfirmPairing(code string) error {
	return p.whenUnlocked(func() error {
		t, ok := p.task.(*pairing)
		if ok && t.code == "" {
			return errors.New("there is no code to compare yet; show this phone to the webcam, then scan again")
		}
		if !ok || t.code != code {
			return errors.New("that pairing is no longer open; scan the workstation again")
		}
		paired := &station{Key: t.offer.Executor, Name: payload.Escape(t.offer.Name)}
		paired.Pairing, paired.Unconfirmed = t.hash, true
		for _, key := range t.offer.Delegates {
			paired.Delegates = append(paired.Delegates, key.ID())
		}
		if old, err := p.station(paired.Key); err == nil {
			if err := p.revokeAll(old); err != nil {
				return err
			}
		}
		if err := p.connect(paired); err != nil {
			return err
		}
		if err := p.replaceStation(paired.Key, paired); err != nil {
			return err
		}
		p.dismiss()
		return nil
	})
}

// Forget revokes a workstation's tickets and drops it. The revokes need never be shown
// to it: a ticket allows nothing without pulses, and this phone signs no more.
func (p *Phone) Forget(workstation pulse.PublicKey) error {
	return p.whenUnlocked(func() error {
		s, err := p.station(workstation)
		if err != nil {
			return err
		}
		p.dismiss()
		if err := p.revokeAll(s); err != nil {
			return err
		}
		return p.replaceStation(workstation)
	})
}

func (p *Phone) replaceStation(key pulse.PublicKey, with ...*station) error {
	before := p.stations
	p.stations = append(slices.DeleteFunc(slices.Clone(before), func(s *station) bool { return s.Key == key }), with...)
	p.lastHeard = nil
	err := p.saveStations()
	if err != nil {
		p.stations = before
	}
	return err
}
