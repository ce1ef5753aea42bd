// Package integrity finds damage in a workstation's state folder, before the gate
// spends by it, or a doctor or a backup vouches for it.
package integrity

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/settings"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// ErrDamaged is in every error that says the stored state cannot be trusted.
var ErrDamaged = errors.New("the workstation's stored state is damaged")

// Damaged adds the ways to recover to what was found.
func Damaged(found error) error {
	if found == nil {
		return nil
	}
	return fmt.Errorf("%w: %w. Close the app, and restore a backup with: pulse-qr-agent restore FILE; "+
		"or go on from what is left, which also ends every ticket, with: pulse-qr-agent repair", ErrDamaged, found)
}

// tallyKey is the document, and the label, of the sealed tally that spares an unlock most of the log.
const tallyKey = "log/tally"

// CheckAtUnlock compares the gate's spending with the signed log. It reads only the entries since the last tally.
func (db *Database) CheckAtUnlock(sealer storage.Sealer) error {
	if err := ReadMark(db.Dir).Check(db); err != nil {
		return Damaged(err)
	}
	tally, err := db.Tally(sealer)
	if err == nil {
		err = checkSpending(db.DB, tally)
	}
	if err != nil {
		return Damaged(err)
	}
	reached, err := markOf(db)
	db.raise(reached)
	return err
}

// Tally brings the stored tally up to the log's end, and returns it.
func (db *Database) Tally(sealer storage.Sealer) (audit.Tally, error) {
	end, err := signedEnd(db)
	if err != nil {
		return audit.Tally{}, err
	}
	tally := db.storedTally(sealer)
	from := tally.Length
	if restored, err := justRestored(db); err != nil {
		return tally, err
	} else if restored {
		// Every ticket is about to end, so nothing before this point can be spent.
		tally = audit.Tally{Length: end.ChainLength, Head: end.ChainHead}
	}
	if err := tally.Advance(db, end); err != nil || tally.Length == from {
		return tally, err
	}
	text, err := json.Marshal(tally)
	if err == nil {
		_ = db.Save(tallyKey, sealer.Seal(tallyKey, text)) // without it, the next unlock only reads more
	}
	return tally, err
}

// storedTally returns the zero Tally if there is none that opens.
func (db *Database) storedTally(sealer storage.Sealer) (tally audit.Tally) {
	var sealed []byte
	if db.Load(tallyKey, &sealed) != nil {
		return audit.Tally{}
	}
	text, err := sealer.Unseal(tallyKey, sealed)
	if err != nil || json.Unmarshal(text, &tally) != nil {
		return audit.Tally{}
	}
	return tally
}

func signedEnd(db storage.Database) (pulse.Checkpoint, error) {
	end, err := audit.End(db)
	if err != nil {
		return end, err
	}
	beyond, err := db.Links(end.ChainLength+1, end.ChainLength+1)
	if len(beyond) > 0 {
		return end, errors.New("the log's checkpoint is damaged or missing")
	}
	return end, err
}

func justRestored(db storage.Documents) (bool, error) {
	chosen, err := settings.Open(db)
	return chosen.JustRestored, err
}

// Checked is a folder's database at one moment, in which CheckFolder found no damage.
type Checked struct {
	*sqlstore.DB
	Entries int64
}

// CheckFolder checks the key file, every page of the database, the whole log, its documents, and the
// spending. With a sealer it opens each stored reply too. It writes nothing, and works beside a running app.
func CheckFolder(dir string, sealer storage.Sealer) (Checked, error) {
	if err := vault.CheckFile(filepath.Join(dir, statedir.Keys)); err != nil {
		return Checked{}, err
	}
	mark := ReadMark(dir)
	db, err := sqlstore.OpenToRead(filepath.Join(dir, statedir.Database))
	if err != nil {
		return Checked{}, err
	}
	checked := Checked{DB: db}
	if err := db.Freeze(); err != nil {
		return Checked{}, errors.Join(err, db.Close())
	}
	if err := checked.check(mark, sealer); err != nil {
		return Checked{}, errors.Join(err, db.Close())
	}
	return checked, nil
}

func (c *Checked) check(mark Mark, sealer storage.Sealer) error {
	// No repair can mend these, so they do not offer one.
	tally, err := c.checkBytes(sealer)
	if err != nil {
		return fmt.Errorf("%w: %w. Close the app, and restore an earlier backup with: pulse-qr-agent restore FILE",
			ErrDamaged, err)
	}
	c.Entries = tally.Length
	if err := mark.Check(c); err != nil {
		return Damaged(err)
	}
	if restored, err := justRestored(c); err != nil || restored {
		return Damaged(err)
	}
	return Damaged(checkSpending(c.DB, tally))
}

func (c *Checked) checkBytes(sealer storage.Sealer) (tally audit.Tally, err error) {
	if err := c.CheckStructure(); err != nil {
		return tally, err
	}
	end, err := signedEnd(c)
	if err != nil {
		return tally, err
	}
	if err := tally.Advance(c, end); err != nil {
		return tally, err
	}
	if _, err := (audit.Selection{DB: c, End: end}).CheckStoredDocuments(); err != nil || sealer == nil {
		return tally, err
	}
	return tally, c.EachReply(func(request storage.Request) error {
		if _, err := request.Reply(sealer); err != nil {
			return fmt.Errorf("the output kept for entry %d cannot be read: %w", request.Sequence, err)
		}
		return nil
	})
}
