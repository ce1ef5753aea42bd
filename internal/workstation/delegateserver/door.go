package delegateserver

import (
	"slices"
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

const (
	maxStrangers   = 256 // connections that have not proved an enrolled key
	maxPerDelegate = workstation.MaxQueued + 28
)

// door bounds connections so that a flood costs only its sender. A delegate has
// room of its own. Among strangers, a newcomer always gets in, and the OS user
// with the most connections loses their oldest.
type door struct {
	mu        sync.Mutex
	strangers []*caller // oldest first
	admitted  map[pulse.PublicKey][]*caller
}

func (d *door) enter(c *caller) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.strangers = append(d.strangers, c)
	if len(d.strangers) <= maxStrangers {
		return
	}
	count, greediest := map[int]int{}, c.user
	for _, stranger := range d.strangers {
		count[stranger.user]++
		if count[stranger.user] > count[greediest] {
			greediest = stranger.user
		}
	}
	oldest := slices.IndexFunc(d.strangers, func(s *caller) bool { return s.user == greediest })
	d.strangers[oldest].Close()
	d.strangers = slices.Delete(d.strangers, oldest, oldest+1)
}

// admit moves a caller that proved an enrolled key to that delegate's room.
func (d *door) admit(c *caller) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.admitted[c.Key]) >= maxPerDelegate {
		return false
	}
	if d.admitted == nil {
		d.admitted = map[pulse.PublicKey][]*caller{}
	}
	d.strangers, d.admitted[c.Key] = without(d.strangers, c), append(d.admitted[c.Key], c)
	return true
}

func (d *door) leave(c *caller) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.strangers = without(d.strangers, c)
	if room, ok := d.admitted[c.Key]; ok {
		d.admitted[c.Key] = without(room, c)
	}
}

func without(callers []*caller, c *caller) []*caller {
	return slices.DeleteFunc(callers, func(other *caller) bool { return other == c })
}
