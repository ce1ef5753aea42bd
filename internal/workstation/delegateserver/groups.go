package delegateserver

import (
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// groups brings together the connections that name one group. Each delegate's names are its own.
type groups struct {
	mu   sync.Mutex
	open map[groupName]*openGroup
}

type groupName struct {
	delegate pulse.PublicKey
	name     string
	size     int
}

type openGroup struct {
	*workstation.Group
	callers int
}

// join returns a request's group, which is nil if it has none. Call leave when the request has ended.
func (g *groups) join(delegate pulse.PublicKey, place wire.Place) (group *workstation.Group, leave func(), err error) {
	if place == (wire.Place{}) {
		return nil, func() {}, nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	name := groupName{delegate, place.Group, place.Size}
	open := g.open[name]
	if open == nil {
		open = &openGroup{}
		open.Group, err = workstation.NewGroup(place.Size)
		if err != nil {
			return nil, nil, err
		}
		g.open[name] = open
	}
	open.callers++
	return open.Group, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		open.callers--
		if open.callers == 0 {
			delete(g.open, name)
		}
	}, nil
}
