package workstation

import (
	"errors"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/act/renewal"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Phase is where the workstation stands as a whole.
type Phase string

// The phases, in the order of a first run.
const (
	NotSetUp Phase = "not-set-up"
	Locked   Phase = "locked"
	Unpaired Phase = "unpaired"
	Pairing  Phase = "pairing"
	Ready    Phase = "ready"
	Stopped  Phase = "stopped"
)

// View is everything a screen shows. Nothing in it, or behind its pointers, ever changes.
type View struct {
	Phase Phase
	Name  string
	// Now is the gate's clock when the view was made.
	Now pulse.Millis
	// Executor and Owner are zero while locked; Owner also while unpaired.
	Executor, Owner pulse.PublicKey
	// Fault is why the gate cannot work. If WrongClock, setting the clock or ResetClock mends it.
	Fault      string
	WrongClock bool

	// Frame is the code to show; the zero Frame is none.
	Frame    qrwire.Frame
	Camera   string
	CameraOn bool
	// Have of Need frames of a long message are in. Need is 0 unless one is under way.
	Have, Need int
	// Verdict is the latest remark on a scanned code. Notice is its reason while that is worth showing.
	Verdict Verdict
	Notice  string

	// PairingCode is set once a phone has answered, and waits for ConfirmPairing.
	PairingCode string
	// Proposal waits for the owner; it is on show unless Act is.
	Proposal *pulse.Proposal
	// Stage is that of the request whose turn it is, and Act is that request once it is on show.
	Stage           Stage
	Act             *ActView
	Queued, Running int
	// Result is the record whose receipt may be on show, for half a minute. Last is the log's latest.
	Result, Last *audit.Record

	Delegates     []DelegateView
	AllowSameUser bool
	// These are empty while locked.
	Routes        []RouteView
	RouteProblems []string
	Secrets       []string
	SigningKey    string
}

// ActView is the request that waits for the owner.
type ActView struct {
	ID, Delegate string
	Form         payload.Form
	Act          payload.Act
	ExpiresAt    pulse.Millis
	Lease        *gate.Lease
}

// DelegateView is a delegate and its ticket. Lease is nil if it has none.
type DelegateView struct {
	Name  string
	Key   pulse.PublicKey
	Lease *gate.Lease
	// Warning says that the ticket is about to run out.
	Warning string
}

// RouteView is a route. Problem says why it cannot run yet, such as a secret that is not set.
type RouteView struct {
	*route.Route
	Problem string
}

const noticeLife = pulse.Millis(4 * time.Second / time.Millisecond)

func (w *Workstation) view() View {
	v := View{
		Phase: w.phase(), Name: w.settings.Name, Now: w.now(),
		Frame: w.screen.frame, Camera: w.settings.Camera, CameraOn: w.wantsCamera(), Verdict: w.verdict,
		Queued: len(w.queue.waiting), Running: len(w.queue.active) - len(w.queue.waiting),
		Last: w.last, AllowSameUser: w.settings.AllowSameUser,
	}
	if w.fault != nil {
		v.Fault, v.WrongClock = w.fault.Error(), errors.Is(w.fault, gate.ErrClockRollback)
	}
	v.Have, v.Need = w.inbox.Progress(w.config.Uptime())
	if age := v.Now - w.verdict.At; !w.verdict.Quiet && age >= 0 && age < noticeLife {
		v.Notice = w.verdict.Reason
	}
	if w.config.Uptime() < w.screen.receiptUntil {
		v.Result = w.screen.result
	}
	for _, d := range w.settings.Delegates {
		view := DelegateView{Name: d.Name, Key: d.Key, Lease: w.leases[d.Ticket]}
		if lease := view.Lease; lease != nil && lease.Over(v.Now) == nil {
			view.Warning = renewal.Warning(lease.Terms.Ticket, lease.Spent, v.Now)
		}
		v.Delegates = append(v.Delegates, view)
	}
	if w.keys != nil {
		v.Executor, v.Owner = w.keys.executor.Public(), w.keys.owner
		v.Routes, v.RouteProblems, v.Secrets, v.SigningKey = w.routes.views, w.routes.problems, w.routes.secrets, w.routes.signingKey
	}
	if w.pairing != nil {
		v.PairingCode = w.pairing.code
	}
	if w.proposal != nil {
		v.Proposal = &w.proposal.signed
	}
	if r := w.current; r != nil {
		v.Stage, v.Running = r.stage, v.Running-1
		if lease := w.leases[r.challenge.TicketHash]; r.stage != Signing && lease != nil {
			v.Act = &ActView{r.ID, r.entry.Delegate, r.route.Form, r.act, r.challenge.ExpiresAt, lease}
		}
	}
	return v
}

func (w *Workstation) phase() Phase {
	switch {
	case w.folder.DB == nil && !w.closed:
		return NotSetUp
	case w.keys == nil:
		return Locked
	case w.pairing != nil:
		return Pairing
	case w.gate == nil:
		return Unpaired
	case w.stopped:
		return Stopped
	}
	return Ready
}
