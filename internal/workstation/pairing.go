package workstation

import (
	"errors"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// ceremonyLife is how long a pairing or a proposal waits, with the camera on.
const ceremonyLife = 10 * time.Minute

type pairing struct {
	offer *message.Offer
	// answer is the first one scanned. It stays, so the code cannot change under the operator's eyes.
	answer *message.Answer
	code   string
	until  time.Duration
}

// StartPairing shows the workstation's keys, and looks for a phone's answer.
func (w *Workstation) StartPairing() error {
	return w.whenUnlocked(func() error {
		if w.gate != nil {
			return errors.New("a phone is already paired; to replace it, first run: pulse-qr-agent unpair")
		}
		nonce, err := pulse.NewNonce(w.config.Random)
		if err != nil {
			return err
		}
		offer := &message.Offer{Executor: w.keys.executor.Public(), Nonce: nonce, Name: w.settings.Name}
		for _, d := range w.settings.Delegates {
			offer.Delegates = append(offer.Delegates, d.Key)
		}
		w.pairing = &pairing{offer: offer, until: w.config.Uptime() + ceremonyLife}
		return nil
	})
}

func (w *Workstation) receiveAnswer(answer *message.Answer) error {
	switch p := w.pairing; {
	case p == nil && answer.Owner == w.keys.owner:
		return nil
	case p == nil:
		return errors.New("a phone wants to pair, but no pairing was started here")
	case answer.OfferNonce != message.HintOf(p.offer.Nonce):
		return errors.New("the phone answered another pairing; scan this screen with it again")
	case p.answer == nil:
		p.answer, p.code = answer, message.PairingCode(p.offer, answer)
	}
	return nil
}

// ConfirmPairing pins the owner. code is the one that the operator saw on both
// screens. A first ticket, for the practice route, is then proposed.
func (w *Workstation) ConfirmPairing(code string) error {
	return w.whenUnlocked(func() error {
		if w.pairing == nil || w.pairing.answer == nil || w.pairing.code != code {
			return errors.New("that pairing is no longer open; start again")
		}
		owner := w.pairing.answer.Owner
		// The pin comes last: until it is sealed, a crash leaves the workstation unpaired.
		err := w.openGate(gate.Reset, owner)
		if err == nil {
			err = w.note(outcome.Paired, audit.Entry{Owner: owner})
		}
		if err == nil {
			err = w.keys.vault.Set(ownerPin, owner[:])
		}
		if err != nil {
			w.gate = nil
			return err
		}
		w.keys.owner, w.pairing, w.stopped = owner, nil, false
		if local := slices.IndexFunc(w.settings.Delegates, func(d delegate) bool { return d.Name == "local" }); local >= 0 {
			return w.propose(w.settings.Delegates[local], []string{route.Pay})
		}
		return nil
	})
}

// Unpair is for a lost or replaced phone. It ends every ticket for good, and
// keeps delegates, routes, secrets and history.
func (w *Workstation) Unpair(passphrase string) error {
	if err := w.CheckPassphrase(passphrase); err != nil {
		return err
	}
	return w.whenPaired(func() error { return w.forgetOwner("the operator unpaired the phone") })
}

// forgetOwner leaves no gate to ask, and the next pairing resets it.
func (w *Workstation) forgetOwner(why string) error {
	stopErr := w.stop(why)
	if err := w.keys.vault.Set(ownerPin, nil); err != nil {
		return err
	}
	w.keys.owner, w.gate, w.fault, w.stopped, w.acknowledged = pulse.PublicKey{}, nil, nil, false, nil
	return errors.Join(stopErr, w.dropTickets(why))
}

func (w *Workstation) dropTickets(why string) error {
	clear(w.leases)
	err := w.change(func(s *settings) {
		for i := range s.Delegates {
			s.Delegates[i].Ticket = pulse.Hash{}
		}
	})
	return errors.Join(err, w.note(outcome.TicketsEnded, audit.Entry{Reason: why}))
}
