package heartrate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	// Straps notify about once a second. A radio can take half a minute to admit
	// that a link is gone, so this much silence counts as losing the sensor.
	silenceLimit = 4 * time.Second
	firstLimit   = 40 * time.Second // to find the strap, connect, and hear from it
	retryDelay   = 2 * time.Second
	maxStraps    = 32
	maxLabel     = 40
)

var messages = map[State]string{
	Idle:               "No strap is picked.",
	Searching:          "Looking for straps. Wear yours to wake it, then pick it.",
	Connecting:         "Connecting to the strap.",
	Live:               "The strap reports a heartbeat and skin contact.",
	NoContact:          "The strap has no skin contact. Moisten it and wear it snugly.",
	ContactUnsupported: "Human Heartbeat cannot pass: this strap does not report skin contact. Pick another strap.",
	Paused:             "The strap is disconnected while the app is in the background.",
}

var (
	errSilent  = errors.New("the strap is not sending: wear it and bring it closer")
	errInvalid = errors.New("the strap sent a reading that is not valid: if this goes on, pick another strap")
)

// Monitor follows one strap. Its methods never block, and are safe to call from
// any goroutine. A paused Monitor holds nothing that needs closing.
type Monitor struct {
	radio   Radio
	now     func() time.Duration
	changed func()

	mu            sync.Mutex
	status        Status
	reading       *Reading
	picked        *Strap
	search        bool // a search was asked for since the last pick
	paused        bool
	stop          context.CancelFunc // ends the current job
	finished      chan struct{}      // closed once that job has let go of the radio
	changePending bool               // a change awaits a call of changed
	notifying     bool               // a goroutine is calling changed
}

// NewMonitor returns an idle Monitor, which has not touched the radio. It calls
// changed from its own goroutine, with no lock held, after each notification or
// change of state. A change during a call leads to one more call.
func NewMonitor(radio Radio, now func() time.Duration, changed func()) *Monitor {
	m := &Monitor{
		radio: radio, now: now, changed: changed,
		status: Status{State: Idle, Message: messages[Idle]},
		stop:   func() {}, finished: make(chan struct{}),
	}
	close(m.finished)
	return m
}

// Search lets go of the strap in use and lists those nearby. It never picks one.
func (m *Monitor) Search() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.picked, m.search = nil, true
	m.restart()
}

// Use connects to strap, and reconnects whenever the link is lost.
func (m *Monitor) Use(strap Strap) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.picked, m.search = &strap, false
	m.restart()
}

// Pause closes the sensor and forgets its reading. The radio rests until Resume.
func (m *Monitor) Pause() { m.setPaused(true) }

// Resume goes back to the strap or search that Pause interrupted.
func (m *Monitor) Resume() { m.setPaused(false) }

func (m *Monitor) setPaused(paused bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.paused != paused {
		m.paused = paused
		m.restart()
	}
}

// Status says what the Monitor is doing.
func (m *Monitor) Status() Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	status := m.status
	status.Straps = slices.Clone(status.Straps)
	return status
}

// Latest returns the newest reading. There is none once the link is lost or
// silent, or after an invalid notification.
func (m *Monitor) Latest() (Reading, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.reading == nil {
		return Reading{}, false
	}
	return *m.reading, true
}

// restart ends the current job and starts the one now wanted. The lock is held.
func (m *Monitor) restart() {
	m.stop()
	m.status.Straps = nil
	switch {
	case m.paused:
		m.enter(Paused)
	case m.picked != nil:
		strap := *m.picked
		m.enter(Connecting)
		m.start(func(ctx context.Context) error { return m.listen(ctx, strap) })
	case m.search:
		m.enter(Searching)
		m.start(m.scan)
	default:
		m.enter(Idle)
	}
}

// start repeats attempt, once the job before it has let go of the radio.
func (m *Monitor) start(attempt func(context.Context) error) {
	ctx, stop := context.WithCancel(context.Background())
	previous, finished := m.finished, make(chan struct{})
	m.stop, m.finished = stop, finished
	go func() {
		defer close(finished)
		<-previous
		for ctx.Err() == nil {
			// Each attempt has its own context, which shuts out its late callbacks.
			attemptCtx, end := context.WithCancel(ctx)
			err := attempt(attemptCtx)
			end()
			m.update(ctx, func() { m.fail(cmp.Or(err, ErrLost)) })
			_ = pause(ctx, retryDelay)
		}
	}()
}

func (m *Monitor) scan(ctx context.Context) error {
	// A scan that outlasts this shows that the earlier failure is over.
	working := time.AfterFunc(retryDelay, func() { m.update(ctx, func() { m.enter(Searching) }) })
	defer working.Stop()
	return m.radio.Scan(ctx, func(strap Strap) {
		m.update(ctx, func() { m.list(strap) })
	})
}

func (m *Monitor) list(strap Strap) {
	name := printable(strap.Label)
	strap.Label = cmp.Or(name, "Unnamed strap")
	i := slices.IndexFunc(m.status.Straps, func(s Strap) bool { return s.ID == strap.ID })
	switch {
	case i < 0 && len(m.status.Straps) < maxStraps:
		m.status.Straps = append(m.status.Straps, strap)
	case i >= 0 && name != "" && m.status.Straps[i] != strap:
		m.status.Straps[i] = strap // the name often follows in a later packet
	default:
		return
	}
	m.enter(Searching)
}

func (m *Monitor) listen(ctx context.Context, strap Strap) error {
	silence := time.AfterFunc(firstLimit, func() { m.update(ctx, func() { m.fail(errSilent) }) })
	defer silence.Stop()
	return m.radio.Listen(ctx, strap, func(data []byte) {
		arrived := m.now()
		m.update(ctx, func() {
			silence.Reset(silenceLimit)
			m.record(data, arrived)
		})
	})
}

func (m *Monitor) record(data []byte, arrived time.Duration) {
	measured, err := Parse(data)
	switch {
	case err != nil:
		m.fail(errInvalid)
		return
	case measured.ContactDetected:
		m.enter(Live)
	case measured.ContactSupported:
		m.enter(NoContact)
	default:
		m.enter(ContactUnsupported)
	}
	m.reading = &Reading{BPM: measured.BPM, Contact: measured.ContactDetected, At: arrived}
}

// update runs change under the lock, unless the job that asks has been ended.
func (m *Monitor) update(job context.Context, change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if job.Err() == nil {
		change()
	}
}

func (m *Monitor) fail(err error) {
	m.enter(Unavailable)
	text := []rune(err.Error() + ".")
	text[0] = unicode.ToUpper(text[0])
	m.status.Message = string(text)
}

// enter changes state, drops the reading, and arranges a call of changed.
func (m *Monitor) enter(state State) {
	m.status.State, m.status.Message, m.reading = state, messages[state], nil
	m.changePending = true
	if !m.notifying {
		m.notifying = true
		go m.tell()
	}
}

func (m *Monitor) tell() {
	m.mu.Lock()
	for m.changePending {
		m.changePending = false
		m.mu.Unlock()
		m.changed()
		m.mu.Lock()
	}
	m.notifying = false
	m.mu.Unlock()
}

// pause sleeps, unless ctx ends first.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// printable makes a name that anyone nearby can broadcast safe to show.
func printable(name string) string {
	runes := slices.DeleteFunc([]rune(name), func(r rune) bool { return !unicode.IsPrint(r) })
	return strings.TrimSpace(string(runes[:min(len(runes), maxLabel)]))
}
