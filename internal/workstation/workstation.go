// Package workstation is the workstation app without its screen: pairing,
// tickets, the queue of requests, and the way from a scanned approval through
// the gate to a route's program.
//
// Each exported method is one event, and safe to call from any goroutine.
// After each, Views holds a new immutable [View]. The window, the terminal and
// the demo only draw views and call methods.
//
// An act goes: Request (requests.go) queues it; its turn opens a challenge
// (turn.go), which the screen shows (screen.go); Receive (receive.go) hands the
// approval to the gate; dispatch.go runs it; journal.go signs the receipt.
package workstation

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/event"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/link/watcher"
	"github.com/pulse-qr/pulse-qr/internal/platform/uptime"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Names within the state folder.
const (
	RoutesFolder = "routes"
	spoolFolder  = "staged-files" // emptied at each start, so its name must be nobody else's
	gateMarker   = "gate-initialised"
)

// Config is what a workstation is given. Only Dir is needed.
type Config struct {
	Dir string
	// LocalDelegate gives the key of the first delegate, which set-up adds as "local".
	LocalDelegate func() (pulse.PublicKey, error)
	// Throwaway is for demos and tests: set-up needs no passphrase.
	Throwaway bool
	// AcceptTestSensors admits tickets whose heartbeat comes from a test fixture.
	AcceptTestSensors bool
	// WrapStore, if set, stands between the gate and its database, so that a test can make storage fail.
	WrapStore func(gate.Store) gate.Store

	// These default to the system's. Clock is what the gate judges by; Uptime paces the screen and the queue.
	OpenCamera func(id string) (camera.Source, error)
	Clock      func() time.Time
	Uptime     func() time.Duration
	Random     io.Reader
}

// Workstation is one executor and all that surrounds it.
type Workstation struct {
	Views event.Feed[View]
	// Watcher publishes the camera's preview and coaching.
	Watcher *watcher.Watcher
	// Spool stages the files of an Ask.
	Spool *route.Spool

	config Config
	loop   *event.Loop
	// jobs are the acts between consume and receipt. Ending jobsContext gives them up as UNKNOWN.
	jobs        sync.WaitGroup
	jobsContext context.Context
	abandonJobs context.CancelFunc
	// unsealing is held around slow work on the key file, so that no stale copy is used or written back.
	unsealing sync.Mutex

	// The loop guards the rest.
	folder    *statedir.Folder
	settings  settings
	keys      *keys      // nil while locked
	gate      *gate.Gate // nil while locked or unpaired
	gateStore gate.Store
	session   pulse.Nonce
	stopped   bool
	closed    bool
	fault     error
	retryAt   time.Duration
	// clockLead is the furthest that Clock has been ahead of Uptime in this session.
	clockLead pulse.Millis
	leases    map[pulse.Hash]*gate.Lease
	routes    routeSet

	pairing  *pairing
	proposal *proposal
	enrolled pulse.Nonce // of the last proposal answered, whose answer may still be in view
	queue    queue
	current  *request
	answered []answered

	inbox        message.Inbox
	verdict      Verdict
	acknowledged []pulse.Tag // durable revokes, for the hears
	last         *audit.Record
	screen       screen
}

// Open takes the state folder. The workstation starts locked, or not yet set up.
func Open(config Config) (*Workstation, error) {
	if config.OpenCamera == nil {
		config.OpenCamera = camera.Open
	}
	if config.Clock == nil {
		config.Clock = time.Now
	}
	if config.Uptime == nil {
		config.Uptime = uptime.Now
	}
	if config.Random == nil {
		config.Random = rand.Reader
	}
	folder, err := statedir.Open(config.Dir)
	if err != nil {
		return nil, err
	}
	w := &Workstation{config: config, folder: folder, leases: map[pulse.Hash]*gate.Lease{}}
	if folder.DB != nil {
		err = w.loadSettings()
	} else if folder.Has(gateMarker) {
		err = fmt.Errorf("the keys of %s are missing; restore a backup, or move the folder away to set up anew", config.Dir)
	}
	if err == nil {
		w.Spool, err = route.OpenSpool(folder.File(spoolFolder))
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	w.jobsContext, w.abandonJobs = context.WithCancel(context.Background())
	w.Watcher = watcher.New(config.OpenCamera, func(text string) { w.Receive(text) })
	w.loop = event.NewLoop(w.settle)
	w.Tick()
	return w, nil
}

// Dir is the state folder.
func (w *Workstation) Dir() string { return w.config.Dir }

// Run keeps time and watches the camera until ctx ends.
func (w *Workstation) Run(ctx context.Context) { w.loop.Run(ctx, w.Watcher.Run) }

// Tick does what is due, and returns the time until more is. Run calls it; a simulation may instead.
func (w *Workstation) Tick() time.Duration { return w.loop.Tick() }

// Close stops the gate, gives running acts a moment to end, and releases the folder.
func (w *Workstation) Close() error {
	const grace = 5 * time.Second
	stopErr := w.loop.Do(func() error {
		w.closed = true
		return w.stop("the workstation app was closed")
	})
	defer time.AfterFunc(grace, w.abandonJobs).Stop()
	w.jobs.Wait()
	w.abandonJobs()
	return w.loop.Do(func() error {
		w.keys, w.gate = nil, nil
		return errors.Join(stopErr, w.folder.Close())
	})
}

func (w *Workstation) now() pulse.Millis { return pulse.MillisOf(w.config.Clock()) }

// settle follows every event.
func (w *Workstation) settle() time.Duration {
	w.keepConnected()
	w.lapse()
	w.nextTurn()
	wait := w.advanceScreen()
	view := w.view()
	w.Watcher.Want(view.CameraOn, w.settings.Camera)
	w.Views.Set(view)
	return wait
}
