package gitpush

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
)

// pusher is one route.
type pusher struct {
	table
	remote   remote
	patterns []*regexp.Regexp
	timeout  time.Duration

	surveyed atomic.Pointer[survey]
}

// survey is a look at the remote, which spares the push that follows at once a second connection.
type survey struct {
	advertisement
	at time.Time
}

// update is one act. From is empty for a new ref, and To for a deletion.
type update struct {
	Ref      string
	From, To gitobject.ID
}

// updateOf reads an act, and refuses what the route never allows.
func (p *pusher) updateOf(act payload.Act) (u update, err error) {
	u.Ref = act.Values[0].Text
	// The form lets through only a hash or nothing.
	u.From, _ = gitobject.ParseID(act.Values[1].Text)
	u.To, _ = gitobject.ParseID(act.Values[2].Text)
	switch {
	case checkRef(u.Ref) != nil:
		return u, checkRef(u.Ref)
	case !p.lists(u.Ref) && !p.OtherRefs:
		return u, fmt.Errorf("this route pushes only to %s", strings.Join(p.Refs, ", "))
	case u.From == u.To:
		return u, errors.New("from and to are the same, so there is nothing to push")
	case u.To == "" && !p.Delete:
		return u, errors.New("this route does not allow deleting a ref")
	}
	return u, nil
}

func describeTip(id gitobject.ID) string {
	if id == "" {
		return "absent"
	}
	return "at " + id.Short()
}

func (u update) checkTip(found advertisement) error {
	if id := cmp.Or(u.To, u.From); id.Format() != found.format() {
		return fmt.Errorf("the remote's hashes are %s, and these are %s", found.format(), id.Format())
	}
	if tip := found.Refs[u.Ref]; tip != u.From {
		return fmt.Errorf("the remote has moved: %s is %s and not %s, so nothing was pushed; fetch first",
			u.Ref, describeTip(tip), describeTip(u.From))
	}
	return nil
}

func (p *pusher) look(ctx context.Context, call route.Call) (found advertisement, err error) {
	target, err := p.remoteFor(call)
	if err != nil {
		return found, err
	}
	call.Marker = route.Marker{}
	result, err := lookTask.Run(ctx, call, p.timeout, target)
	if err != nil {
		return found, err
	}
	if result.Outcome != outcome.Allow {
		return found, errors.New(strings.TrimSuffix(result.Reason, child.Unsure))
	}
	return found, gob.NewDecoder(bytes.NewReader(result.Data)).Decode(&found)
}

// Survey lists the refs that the route may push to, as a remote helper lists them for git.
func (p *pusher) Survey(ctx context.Context, call route.Call) ([]byte, error) {
	const maxListBytes = 2 << 20
	found, err := p.look(ctx, call)
	if err != nil {
		return nil, err
	}
	p.surveyed.Store(&survey{found, time.Now()})
	list := fmt.Appendf(nil, ":object-format %s\n", found.format())
	for _, ref := range slices.Sorted(maps.Keys(found.Refs)) {
		if p.OtherRefs || p.lists(ref) {
			list = fmt.Appendf(list, "%s %s\n", found.Refs[ref], ref)
		}
	}
	if len(list) > maxListBytes {
		return nil, errors.New("the remote has too many refs that the route may push to: narrow its refs")
	}
	return list, nil
}

// tips returns the remote's refs, if u starts from where its ref is.
func (p *pusher) tips(ctx context.Context, call route.Call, u update) (advertisement, error) {
	const fresh = 2 * time.Second
	last := p.surveyed.Swap(nil)
	if last != nil && time.Since(last.at) < fresh && u.checkTip(last.advertisement) == nil {
		return last.advertisement, nil
	}
	found, err := p.look(ctx, call)
	if err != nil {
		return found, err
	}
	return found, u.checkTip(found)
}

func (p *pusher) Expect() { child.Warm() }

func (p *pusher) Rehearse(act payload.Act) (string, error) {
	u, err := p.updateOf(act)
	return fmt.Sprintf("If %s of %s is %s, the gate would make it %s.",
		u.Ref, p.URL, describeTip(u.From), describeTip(u.To)), err
}

func (p *pusher) Prepare(call route.Call) (route.Job, error) {
	shown, ok := call.State.(*plan)
	if !ok {
		return nil, errors.New("the gate holds no copy of what was to be pushed: ask again")
	}
	target, err := p.remoteFor(call)
	if err != nil {
		return nil, err
	}
	o := order{Remote: target, Update: shown.update}
	if shown.pack != nil {
		o.Pack = shown.pack.Name()
	}
	return pushTask.Prepare(call, p.timeout, o)
}

func (p *pusher) CanReconcile() bool { return true }

func (p *pusher) Reconcile(ctx context.Context, call route.Call) (route.Result, error) {
	u, err := p.updateOf(call.Act)
	if err != nil {
		return route.Result{}, err
	}
	found, err := p.look(ctx, call)
	if err != nil {
		return route.Result{}, err
	}
	tip := found.Refs[u.Ref]
	state := fmt.Sprintf("the remote's %s is %s, ", u.Ref, describeTip(tip))
	switch {
	case tip == u.To:
		return route.Result{Outcome: outcome.Allow, Reason: state + "so the push took effect"}, nil
	case tip == u.From && p.remote.Git == "" && call.Age < p.timeout:
		// A hook on another machine can outlast the connection.
		left := (p.timeout - call.Age + time.Second).Truncate(time.Second)
		state += fmt.Sprint("as before, but the remote may be at work on the push for another ", left)
		return route.Result{Outcome: outcome.Unknown, Reason: state}, nil
	case tip == u.From:
		return route.Result{Outcome: outcome.Failed, Reason: state + "as before, so the push did not take effect"}, nil
	}
	return route.Result{Outcome: outcome.Unknown, Reason: state + "so it has moved since: fetch it, and look"}, nil
}
