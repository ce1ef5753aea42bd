package gitview

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
)

// Limits on one walk through history.
const (
	maxNewCommits   = 5000
	maxOldCommits   = 20_000 // past it, old commits may be taken for new ones, which only shows more
	maxHistoryBytes = 32 << 20
)

// History is what one commit has that some others lack.
type History struct {
	Commits []Commit // parents first
	// Bases are the old commits that these build on, each with the known commit that leads to it.
	Bases []Base
}

// Base is a commit that is Known or an ancestor of it.
type Base struct{ ID, Known gitobject.ID }

type node struct {
	id      gitobject.ID
	commit  *Commit // nil if it is old
	parents []gitobject.ID
	time    int64
	known   gitobject.ID // set once it is proven to be old
	lacking error        // why it could not be read
	visited bool
}

// walk goes back from the newest commit to the oldest, as git does. Dates are the delegate's
// word, and only set the order: a commit counts as old only by a chain of hashes from a known one.
type walk struct {
	store      *Store
	nodes      map[gitobject.ID]*node
	fresh, old []*node // those to visit, the newest last
	bytes      int
}

// NewSince returns the commits that lead to tip and to none of the known ones.
func (s *Store) NewSince(tip gitobject.ID, known []gitobject.ID) (History, error) {
	w := &walk{store: s, nodes: map[gitobject.ID]*node{}}
	for i, id := range known {
		if err := w.reach(id, id, known[i:]); err != nil {
			return History{}, err
		}
	}
	if err := w.reach(tip, "", nil); err != nil {
		return History{}, err
	}
	for olds, news := 0, 0; len(w.fresh) > 0; {
		next, queue := w.fresh[len(w.fresh)-1], &w.fresh
		if n := len(w.old); next.known == "" && n > 0 && w.old[n-1].time >= next.time && olds < maxOldCommits {
			next, queue = w.old[n-1], &w.old
			olds++
		} else if next.known == "" {
			news++
		}
		*queue = (*queue)[:len(*queue)-1]
		if news > maxNewCommits {
			return History{}, tooLarge(fmt.Sprintf("they hold over %d new commits", maxNewCommits))
		}
		if queue == &w.fresh && next.known != "" {
			continue // it is in the other queue by now
		}
		for i, parent := range next.parents {
			if err := w.reach(parent, next.known, next.parents[i:]); err != nil {
				return History{}, err
			}
		}
	}
	var history History
	return history, w.collect(w.nodes[tip], &history)
}

// reach queues a commit if it is met for the first time, or is only now found to be old.
func (w *walk) reach(id, known gitobject.ID, next []gitobject.ID) error {
	n, met := w.nodes[id]
	if met && (known == "" || n.known != "") {
		return nil
	}
	if !met {
		c, err := w.store.Commit(id, next...)
		if err != nil && !errors.Is(err, ErrNotSupplied) && (known == "" || w.store.ctx.Err() != nil) {
			return err
		}
		n = &node{id: id, parents: c.Parents, lacking: err}
		_, n.time = c.Person("committer")
		w.nodes[id] = n
		const nodeBytes = 128
		w.bytes += nodeBytes + len(c.Parents)*len(id)*2
		if known == "" {
			n.commit = &c
			w.bytes += len(w.store.cache[id].data)
		}
	}
	if w.bytes > maxHistoryBytes {
		return tooLarge(fmt.Sprintf("their commits have over %d MiB", maxHistoryBytes>>20))
	}
	n.known = known
	queue := &w.fresh
	if known != "" {
		queue = &w.old
	}
	place := sort.Search(len(*queue), func(i int) bool { return (*queue)[i].time > n.time })
	*queue = slices.Insert(*queue, place, n)
	return nil
}

func (w *walk) collect(n *node, history *History) error {
	if n.visited {
		return nil
	}
	n.visited = true
	if n.known != "" {
		history.Bases = append(history.Bases, Base{n.id, n.known})
		return nil
	}
	for _, parent := range n.parents {
		if err := w.collect(w.nodes[parent], history); err != nil {
			return err
		}
	}
	history.Commits = append(history.Commits, *n.commit)
	return n.lacking
}

// BuildsOn reports whether the walk's tip is id, or descends from it. id must be one of the known commits.
// If another of those descends from it, the answer may be no in error.
func (h History) BuildsOn(id gitobject.ID) bool {
	return slices.ContainsFunc(h.Bases, func(base Base) bool { return base.ID == id })
}
