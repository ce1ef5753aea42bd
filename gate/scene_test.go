package gate_test

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

const allowed = gatetest.Allowed

type faults = map[int]gatetest.Fault

// scene is a gate on SQLite with one ticket, and one approved act that has not yet run.
type scene struct {
	*testing.T
	*gatetest.World
	ticket gatetest.Ticket
	act    gatetest.Act
}

func newScene(t *testing.T, edits ...func(*gate.Terms)) *scene {
	w := gatetest.New(t)
	ticket := w.Enrol(edits...)
	return &scene{t, w, ticket, ticket.Approve()}
}

func (s *scene) want(verdict pulse.State, err error) {
	s.Helper()
	gatetest.Want(s, verdict, err)
}

func (s *scene) wantState(want pulse.State) {
	s.Helper()
	if got := s.ticket.State(); got != want {
		s.Fatalf("the lease is %s, want %s", got, want)
	}
}

// wantTotals checks the effects that ran, and the acts charged to the ticket.
func (s *scene) wantTotals(effects, charged int64) {
	s.Helper()
	spent := s.ticket.Lease().Spent
	if s.Effects.Load() != effects || spent.Uses != charged || spent.Amounts["pay"] != charged*gatetest.Price {
		s.Fatalf("%d effects and %+v spent, want %d effects and %d acts charged",
			s.Effects.Load(), spent, effects, charged)
	}
}

// wantNoWrite checks that do leaves the store as it was.
func (s *scene) wantNoWrite(do func()) {
	s.Helper()
	s.Store.AtStep(nil)
	do()
	if _, writes := s.Store.Counts(); writes != 0 {
		s.Fatalf("%d writes, want none", writes)
	}
}

func (s *scene) restartAndConnect() {
	s.Restart()
	check(s.Connect())
}

func effectsOf(verdict pulse.State) int64 {
	if verdict == allowed {
		return 1
	}
	return 0
}
