package gate_test

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

var (
	ownerKey    = gatetest.OwnerKey
	strangerKey = gatetest.StrangerKey
	wrongHash   = pulse.Hash{0xee}
)

func TestBadTermsAreNotRegistered(t *testing.T) {
	s := newScene(t)
	for name, spoil := range map[string]func(*gate.Terms){
		"ticket changed after signing": func(x *gate.Terms) { x.Ticket.MaxUses++; rebind(x, ownerKey) },
		"ticket from a stranger": func(x *gate.Terms) {
			x.Ticket = must(pulse.Sign(strangerKey, x.Ticket))
			rebind(x, ownerKey)
		},
		"issuer substituted throughout": func(x *gate.Terms) {
			x.Ticket.Issuer = strangerKey.ID()
			x.Ticket = must(pulse.Sign(strangerKey, x.Ticket))
			rebind(x, strangerKey)
		},
		"ticket for another executor": func(x *gate.Terms) {
			x.Ticket.Audience = wrongHash
			x.Ticket = must(pulse.Sign(ownerKey, x.Ticket))
			rebind(x, ownerKey)
		},
		"policy from a stranger":   func(x *gate.Terms) { rebind(x, strangerKey) },
		"policy of another ticket": func(x *gate.Terms) { x.Policy = s.ticket.Policy },
		"heartbeat switched off":   func(x *gate.Terms) { x.Policy.Heartbeat = s.ticket.Policy.Heartbeat },
	} {
		terms := s.Sign(gatetest.WithHeartbeat).Terms
		spoil(&terms)
		s.wantNoWrite(func() {
			if err := s.Gate.Register(terms.Ticket, terms.Policy); gate.StateOf(err) != pulse.Forged {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

func rebind(terms *gate.Terms, key pulse.Key) {
	terms.Policy.Binding = terms.Ticket.Binding()
	terms.Policy = must(pulse.Sign(key, terms.Policy))
}

func TestAPolicyIsImmutable(t *testing.T) {
	s := newScene(t, gatetest.WithHeartbeat)
	off := s.ticket.Policy
	off.Heartbeat = pulse.NewHeartbeatPolicy(pulse.SourceNone, pulse.Hash{})
	s.wantNoWrite(func() {
		s.want(pulse.Forged, s.Gate.Register(s.ticket.Ticket, must(pulse.Sign(ownerKey, off))))
		s.want(allowed, s.ticket.Register())
	})
}

func TestATestSensorNeedsProvisioning(t *testing.T) {
	s := newScene(t, gatetest.WithHeartbeat)
	s.Config.AcceptTestSensors = false
	s.restartAndConnect()
	s.want(pulse.Forged, s.Sign(gatetest.WithHeartbeat).Register())
	s.want(pulse.Forged, s.ticket.Beat())
}

// Each bad pulse has a failing heartbeat and a high counter, so it would do harm if it counted.
func TestABadPulseChangesNeitherStoreNorFence(t *testing.T) {
	for _, c := range []struct {
		name          string
		before, after func(*pulse.Pulse) // edits made before and after signing
		want          pulse.State
	}{
		{"signature changed", nil, func(p *pulse.Pulse) { p.Signature[0] ^= 1 }, pulse.Forged},
		{"signed by a stranger", nil, func(p *pulse.Pulse) { *p = must(pulse.Sign(strangerKey, *p)) }, pulse.Forged},
		{"counter changed", nil, func(p *pulse.Pulse) { p.Counter++ }, pulse.Forged},
		{"window stretched", nil, func(p *pulse.Pulse) { p.ExpiresAt++ }, pulse.Forged},
		{"heartbeat made to pass", nil, func(p *pulse.Pulse) { p.Heartbeat.Passed = true }, pulse.Forged},
		{"another issuer", func(p *pulse.Pulse) { p.Issuer = wrongHash }, nil, pulse.Forged},
		{"another executor", func(p *pulse.Pulse) { p.Executor = wrongHash }, nil, pulse.Forged},
		{"another ticket", func(p *pulse.Pulse) { p.TicketHash = wrongHash }, nil, pulse.Forged},
		{"another policy", func(p *pulse.Pulse) { p.PolicyHash = wrongHash }, nil, pulse.Forged},
		{"required heartbeat left out", func(p *pulse.Pulse) { p.Heartbeat = nil }, nil, pulse.Forged},
		{"another session", func(p *pulse.Pulse) { p.Session[0] ^= 1 }, nil, pulse.Silent},
		{"1 ms early", func(p *pulse.Pulse) { p.IssuedAt++ }, nil, pulse.Silent},
		{"5,000 ms old", func(p *pulse.Pulse) { p.IssuedAt -= 5000 }, nil, pulse.Silent},
		{"equal counter", func(p *pulse.Pulse) { p.Counter = 5 }, nil, pulse.Silent},
		{"lower counter", func(p *pulse.Pulse) { p.Counter = 4 }, nil, pulse.Silent},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene(t, gatetest.WithHeartbeat)
			check(s.ticket.Beat(func(p *pulse.Pulse) { p.Counter = 5 }))
			bad := s.ticket.Pulse(gatetest.Failing, func(p *pulse.Pulse) {
				p.Counter = 1000
				if c.before != nil {
					c.before(p)
				}
			})
			if c.after != nil {
				c.after(&bad)
			}
			s.wantNoWrite(func() { s.want(c.want, s.ticket.Accept(bad)) })
			s.want(allowed, s.act.Execute(func() { s.want(c.want, s.ticket.Accept(bad)) }))
			s.want(allowed, s.ticket.Beat(func(p *pulse.Pulse) { p.Counter = 6 }))
		})
	}
}

func TestPulseOnlyRefusesAHeartbeat(t *testing.T) {
	s := newScene(t)
	s.want(pulse.Forged,
		s.ticket.Beat(func(p *pulse.Pulse) { p.Heartbeat = &pulse.Observation{Passed: true, ObservedAt: p.IssuedAt} }))
}

func TestABadBundleConsumesNothing(t *testing.T) {
	s := newScene(t)
	otherTicket := s.Enrol()
	other := must(s.ticket.Permit(gatetest.Action(1)))
	foreign := must(otherTicket.Permit(gatetest.Action(gatetest.Price)))
	permitWith := func(edit func(*pulse.Permit)) func(*gatetest.Act) {
		return func(a *gatetest.Act) { edit(&a.Permit); a.Permit = must(pulse.Sign(ownerKey, a.Permit)) }
	}
	answer := func(a *gatetest.Act) {
		a.Request = must(pulse.SignRequest(gatetest.DelegateKey, a.Challenge))
		permitWith(func(p *pulse.Permit) { p.ChallengeHash = a.Request.ChallengeHash })(a)
	}
	for name, spoil := range map[string]func(*gatetest.Act){
		"another payload": func(a *gatetest.Act) { a.Payload = other.Payload },
		"amount lowered":  func(a *gatetest.Act) { a.Challenge.Amount--; answer(a) },
		"challenge from a stranger": func(a *gatetest.Act) {
			a.Challenge = must(pulse.Sign(strangerKey, a.Challenge))
			answer(a)
		},
		"challenge of another ticket": func(a *gatetest.Act) { a.Challenge = foreign.Challenge; answer(a) },
		"request from a stranger": func(a *gatetest.Act) {
			a.Request = must(pulse.SignRequest(strangerKey, a.Challenge))
		},
		"request not signed":           func(a *gatetest.Act) { a.Request.Signature[0] ^= 1 },
		"request of another challenge": func(a *gatetest.Act) { a.Request = other.Request },
		"no permit":                    func(a *gatetest.Act) { a.Permit = pulse.Permit{} },
		"permit from the delegate": func(a *gatetest.Act) {
			a.Permit = must(pulse.Sign(gatetest.DelegateKey, a.Permit))
		},
		"permit of another challenge": func(a *gatetest.Act) { a.Permit = other.Permit },
		"permit's deadline stretched": func(a *gatetest.Act) { a.Permit.ExpiresAt++ },
		"permit under another ticket": permitWith(func(p *pulse.Permit) { p.TicketHash = otherTicket.Hash }),
		"permit for another executor": permitWith(func(p *pulse.Permit) { p.Executor = wrongHash }),
		"permit's revokes left out": permitWith(func(p *pulse.Permit) {
			p.RevokesHash = pulse.HashOf([]pulse.Revoke{otherTicket.Revocation()})
		}),
		"forged revoke added": func(a *gatetest.Act) {
			a.Revokes = []pulse.Revoke{must(pulse.Sign(strangerKey, s.ticket.Revocation()))}
		},
		"ticket not registered": func(a *gatetest.Act) { a.Ticket = s.Sign() },
	} {
		act := s.act
		spoil(&act)
		s.wantNoWrite(func() {
			if err := act.Execute(); gate.StateOf(err) != pulse.Forged {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
	s.want(allowed, s.act.Execute())
	s.wantTotals(1, 1)
}

func TestOnlyTheOwnerDeniesOrRevokes(t *testing.T) {
	s := newScene(t)
	denial := pulse.Denial{Binding: s.ticket.Policy.Binding, ChallengeHash: s.act.Permit.ChallengeHash}
	elsewhere := s.ticket.Revocation()
	elsewhere.Executor = wrongHash
	s.wantNoWrite(func() {
		s.want(pulse.Forged, s.Gate.Deny(s.act.Challenge, must(pulse.Sign(strangerKey, denial))))
		challenge := must(s.ticket.Permit(gatetest.Action(1))).Challenge
		s.want(pulse.Forged, s.Gate.Deny(challenge, must(pulse.Sign(ownerKey, denial))))
		s.want(pulse.Forged, s.Gate.Revoke(must(pulse.Sign(strangerKey, s.ticket.Revocation()))))
		s.want(pulse.Forged, s.Gate.Revoke(must(pulse.Sign(ownerKey, elsewhere))))
	})
	s.wantState(pulse.Live)
	s.want(allowed, s.Gate.Deny(s.act.Challenge, must(pulse.Sign(ownerKey, denial))))
	s.want(pulse.Used, s.act.Execute())
	s.wantTotals(0, 0)
}
