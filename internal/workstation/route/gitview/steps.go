package gitview

import (
	"errors"
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
)

// Step is one comparison for the owner to read.
type Step struct {
	title, heading string
	difference
	commit gitobject.ID
	isNet  bool // it spans any number of commits
}

// OfCommit compares a commit with its first parent, or with nothing if it has none.
func (s *Store) OfCommit(c Commit) (Step, error) {
	var parent Commit
	var err error
	if len(c.Parents) > 0 {
		parent, err = s.Commit(c.Parents[0])
	}
	step := Step{title: c.Name(), heading: heading(c), commit: c.ID}
	if errors.Is(err, ErrNotSupplied) {
		step.changes = []*change{{unknown: true}}
		return step, nil
	} else if err != nil {
		return step, err
	}
	step.difference, err = s.compare(parent.Tree, c.Tree)
	return step, err
}

// OfCommits is [Store.OfCommit] for each.
func (s *Store) OfCommits(commits []Commit) (steps []Step, err error) {
	for _, c := range commits {
		step, err := s.OfCommit(c)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// NetChange compares the files of a commit with those of any other.
func (s *Store) NetChange(from gitobject.ID, to Commit) (Step, error) {
	to.Parents = []gitobject.ID{from}
	step, err := s.OfCommit(to)
	step.title, step.commit, step.isNet = "Net change", "", true
	step.heading = fmt.Sprintf("Net change, from %s to %s\n", from.Short(), to.ID.Short())
	return step, err
}

// Objects lists once each all that the steps' commits have and their first parents lack.
// Call it before [Store.Describe].
func Objects(steps []Step) (objects []gitobject.Info, err error) {
	kinds := map[gitobject.ID]gitobject.Kind{}
	add := func(id gitobject.ID, kind gitobject.Kind) {
		switch listed := kinds[id]; listed {
		case "":
			kinds[id], objects = kind, append(objects, gitobject.Info{ID: id, Kind: kind})
		case kind:
		default:
			err = wrongKind(gitobject.Info{ID: id, Kind: listed}, kind)
		}
	}
	for _, step := range steps {
		add(step.commit, gitobject.CommitKind)
		for _, tree := range step.trees {
			add(tree, gitobject.TreeKind)
		}
		had := map[gitobject.ID]bool{}
		for _, c := range step.changes {
			had[c.old.id] = had[c.old.id] || c.old.mode.IsBlob()
		}
		for _, c := range step.changes {
			if c.unknown {
				return nil, fmt.Errorf("a tree of the commit %s is needed, and %w", step.commit.Short(), ErrNotSupplied)
			}
			if c.new.mode.IsBlob() && !had[c.new.id] {
				add(c.new.id, gitobject.BlobKind)
			}
		}
	}
	return objects, err
}
