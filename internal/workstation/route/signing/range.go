package signing

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/gitview"
)

// MaxRange is how many commits one act signs.
const MaxRange = 500

// rangeKind signs several commits. A signature changes its commit's hash and so its
// children's text, which the gate therefore makes itself. Its output is the signatures, in order.
type rangeKind struct{ kind }

// shownRange holds the commits that the owner was shown.
type shownRange struct {
	ids     []gitobject.ID
	commits []gitobject.Commit
}

func (rangeKind) Describe(ctx context.Context, call route.Call) (route.Description, error) {
	ctx, cancel := gitview.WithPatience(ctx, objectsTime)
	defer cancel()
	store := gitview.NewStore(ctx, call.Attachment)
	commits, bases, err := readRange(store, strings.Fields(call.Act.Values[0].Text))
	if errors.Is(err, gitview.ErrNotSupplied) {
		err = fmt.Errorf("%w: in the repository, run pulse-qr-agent sign-range", err)
	}
	if err != nil {
		return route.Description{}, err
	}
	steps, err := store.OfCommits(commits)
	if err != nil {
		return route.Description{}, err
	}
	bundle, err := store.Describe(steps)
	if err != nil {
		return route.Description{}, err
	}
	parents, err := parentFacts(store, bases)
	bundle.Lead = "Sign " + english.Plural(len(commits), "commit", "")
	bundle.Facts = slices.Concat(bundle.Facts, gitview.CommitFacts(commits), parents)
	var shown shownRange
	for _, c := range commits {
		shown.ids, shown.commits = append(shown.ids, c.ID), append(shown.commits, c.Commit)
	}
	return route.Description{Bundle: bundle, State: shown}, err
}

// readRange returns the commits, and those of their parents that are not among them.
func readRange(store *gitview.Store, hashes []string) (commits []gitview.Commit, bases []gitobject.ID, err error) {
	if len(hashes) > MaxRange {
		return nil, nil, fmt.Errorf("one act signs up to %d commits: sign the older ones first", MaxRange)
	}
	var ids []gitobject.ID
	for _, hash := range hashes {
		id, err := gitobject.ParseID(hash)
		if err != nil {
			return nil, nil, err
		}
		ids = append(ids, id)
	}
	met, size := map[gitobject.ID]bool{}, 0
	for i, id := range ids {
		if met[id] {
			return nil, nil, fmt.Errorf("the commit %s is listed twice, or after its child", id.Short())
		}
		commit, err := store.Commit(id, ids[i:]...)
		if err != nil {
			return nil, nil, err
		}
		size += len(commit.String())
		if size > document.MaxBytes {
			return nil, nil, errors.New("the commits' messages have over 4 MiB: sign fewer at once")
		}
		for _, parent := range commit.Parents {
			if !met[parent] {
				bases, met[parent] = append(bases, parent), true
			}
		}
		commits, met[id] = append(commits, commit), true
	}
	return commits, bases, nil
}

func (k rangeKind) Prepare(call route.Call) (route.Job, error) {
	shown, ok := call.State.(shownRange)
	if !ok {
		return nil, errors.New("the gate holds no copy of the commits: ask again")
	}
	return route.InstantJob(func() (signatures []byte, err error) {
		_, err = gitobject.Resign(shown.ids, shown.commits, func(text string) (string, error) {
			signature, err := k.sign(call.Signer, sha256.Sum256([]byte(text)))
			signatures = append(signatures, signature...)
			return string(signature), err
		})
		return signatures, err
	}), nil
}
