package owner_test

import (
	"errors"
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

type faults = map[int]gatetest.Fault

var check = gatetest.Check

func must[T any](value T, err error) T { return gatetest.Must(value, err) }

type sensor struct {
	source pulse.Source
	latest func() (owner.Sample, bool)
}

func (s *sensor) Source() pulse.Source         { return s.source }
func (s *sensor) Latest() (owner.Sample, bool) { return s.latest() }

func (s *sensor) reads(sample owner.Sample) {
	s.latest = func() (owner.Sample, bool) { return sample, true }
}

// scene is an owner and a gate, each on its own SQLite file, with one ticket between them.
type scene struct {
	*testing.T
	*gatetest.World
	phone  *owner.Owner
	disk   *gatetest.Store
	sensor *sensor
	ticket gatetest.Ticket
}

func newScene(t *testing.T, band *pulse.Band) *scene {
	s := &scene{T: t, World: gatetest.New(t), disk: gatetest.NewStore(t), sensor: &sensor{source: pulse.SourceFixture}}
	s.phone = must(owner.Open(owner.Config{Key: gatetest.OwnerKey, Store: s.disk, Sensor: s.sensor, Initialize: true}))
	s.ticket = s.enrol(owner.Enrolment{Ticket: s.Draft(), Band: band})
	return s
}

func (s *scene) enrol(enrolment owner.Enrolment) gatetest.Ticket {
	holding := must(s.phone.Enrol(enrolment))
	ticket := s.Adopt(gate.Terms{Ticket: holding.Ticket, Policy: holding.Policy})
	check(ticket.Register())
	return ticket
}

func (s *scene) restartPhone() {
	s.disk.Reopen()
	s.phone = must(owner.Open(owner.Config{Key: gatetest.OwnerKey, Store: s.disk, Sensor: s.sensor}))
}

func (s *scene) pulse() (pulse.Pulse, error) { return s.phone.Pulse(s.ticket.Hash, s.Session, s.Now) }

func (s *scene) ask(amount int64) gatetest.Act { return must(s.ticket.Permit(gatetest.Action(amount))) }

// permit replaces the harness's permit with the owner's own.
func (s *scene) permit(act *gatetest.Act) (err error) {
	act.Permit, act.Revokes, err = s.phone.Permit(act.Challenge, s.Now)
	return err
}

func (s *scene) approveAndExecute(act gatetest.Act) error {
	check(s.permit(&act))
	check(s.ticket.Accept(must(s.pulse())))
	return act.Execute()
}

// wantSigningToFail checks that neither a pulse nor a permit comes out.
func (s *scene) wantSigningToFail(act gatetest.Act, want error) {
	s.Helper()
	if p, err := s.pulse(); !errors.Is(err, want) || p != (pulse.Pulse{}) {
		s.Errorf("pulse: got %v, want %v", err, want)
	}
	if err := s.permit(&act); !errors.Is(err, want) || act.Permit != (pulse.Permit{}) {
		s.Errorf("permit: got %v, want %v", err, want)
	}
}
