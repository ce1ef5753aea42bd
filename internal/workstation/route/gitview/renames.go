package gitview

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
)

// Past these, a file that was renamed and edited is shown as one deleted and one added.
const (
	maxRenameFiles = 100
	maxRenameBytes = 256 << 10 // of one file
	maxRenameWork  = 5_000_000 // lines looked at, in one act
)

func isFile(m gitobject.Mode) bool { return m.IsBlob() && m != gitobject.Link }

// findRenames joins each added file with a deleted one that is the same, or at least half so.
func (r *report) findRenames(changes []*change) ([]*change, error) {
	var deleted, added []*change
	byID := map[gitobject.ID][]*change{}
	for _, c := range changes {
		if c.new.id == "" && isFile(c.old.mode) {
			deleted, byID[c.old.id] = append(deleted, c), append(byID[c.old.id], c)
		}
	}
	joined := map[*change]bool{}
	join := func(from, to *change) { to.old, to.oldPath, joined[from] = from.old, from.path, true }
	for _, c := range changes {
		if c.old.id != "" || !isFile(c.new.mode) {
			continue
		}
		if same := byID[c.new.id]; len(same) > 0 {
			join(same[0], c)
			byID[c.new.id] = same[1:]
		} else {
			added = append(added, c)
		}
	}
	isJoined := func(c *change) bool { return joined[c] }
	deleted = slices.DeleteFunc(deleted, isJoined)
	if len(deleted) > 0 && len(added) > 0 && len(deleted)+len(added) <= maxRenameFiles {
		lines, err := r.lineSets(slices.Concat(deleted, added))
		if err != nil {
			return nil, err
		}
		for _, to := range added {
			if from := r.mostAlike(to, deleted, lines); from != nil {
				join(from, to)
				delete(lines, from)
			}
		}
	}
	return slices.DeleteFunc(changes, isJoined), nil
}

type lineSet map[uint64]bool

// lineSets returns the hashes of the lines of each file that is small text.
func (r *report) lineSets(files []*change) (map[*change]lineSet, error) {
	sets, seed, ids := map[*change]lineSet{}, maphash.MakeSeed(), idsOf(files, isFile)
	for i, file := range files {
		if r.renameWork > maxRenameWork/4 {
			break
		}
		blob, err := r.store.get(ids[i], maxRenameBytes, ids[i:]...)
		if err != nil {
			return nil, err
		}
		if blob.Size > maxRenameBytes || isBinary(blob.data) {
			continue
		}
		sets[file] = lineSet{}
		for line := range strings.Lines(blob.data) {
			sets[file][maphash.String(seed, line)] = true
			r.renameWork++
		}
	}
	return sets, nil
}

func (r *report) mostAlike(file *change, others []*change, lines map[*change]lineSet) (best *change) {
	bestShare := 0.0
	for _, other := range others {
		if r.renameWork > maxRenameWork {
			break
		}
		shared := 0
		for line := range lines[other] {
			if lines[file][line] {
				shared++
			}
		}
		r.renameWork += len(lines[other])
		share := float64(shared) / float64(max(len(lines[file]), len(lines[other]), 1))
		if share >= 0.5 && share > bestShare {
			best, bestShare = other, share
		}
	}
	return best
}
