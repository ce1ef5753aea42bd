package journal

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// ending is all that Finish writes. It waits in memory while the disk refuses it.
type ending struct {
	key       string
	event     outcome.Outcome
	challenge pulse.Hash
	entry     audit.Entry
	reply     Reply
	unsettled bool
}

func (l *Log) findUnwritten(key string) *ending {
	if i := slices.IndexFunc(l.unwritten, func(e *ending) bool { return e.key == key }); i >= 0 {
		return l.unwritten[i]
	}
	return nil
}

// Flush writes the endings that could not be written before, in their order.
func (j *Journal) Flush() error {
	for len(j.unwritten) > 0 {
		err := j.write(j.unwritten[0])
		if err != nil && j.unwritten[0].reply.Outcome.Dispatched() && j.releaseReserve() {
			err = j.write(j.unwritten[0])
		}
		if err != nil {
			j.OnFailure(err)
			return err
		}
		j.unwritten = slices.Delete(j.unwritten, 0, 1)
	}
	return nil
}

// reserveBytes is room for the largest entry and the largest reply.
const reserveBytes = 2 << 20

// keepReserve sets room aside, if there is any, for the receipt of an act that finds the disk full.
func (j *Journal) keepReserve() {
	if info, err := os.Stat(j.Reserve); j.Reserve == "" || err == nil && info.Size() == reserveBytes {
		return
	}
	file, err := os.OpenFile(j.Reserve, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return
	}
	// Zeroes would take no room on a disk that compresses.
	_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), reserveBytes)
	if errors.Join(err, file.Close()) != nil {
		j.releaseReserve()
	}
}

func (j *Journal) releaseReserve() (released bool) { return os.Remove(j.Reserve) == nil }
