package workstation

import (
	"errors"
	"fmt"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/settings"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// noteEvent logs what the operator did. The journal reports a failure, which must not undo a stop or a lock.
func (u *unlocked) noteEvent(event outcome.Outcome, reason string) {
	_ = u.journal.Note(event, pulse.Hash{}, audit.Entry{Reason: reason})
}

// noteWithKeys logs an event whose operator gave the passphrase, and leaves a locked workstation locked.
func (w *Workstation) noteWithKeys(opened storage.Vault, event outcome.Outcome, reason string) error {
	return w.loop.Do(func() (err error) {
		u := w.unlocked
		if w.closed {
			return errClosing
		}
		if u == nil {
			u, err = w.checkedWith(opened)
			if err != nil {
				return err
			}
		}
		w.noteWrongSecrets(u)
		return u.journal.Note(event, pulse.Hash{}, audit.Entry{Reason: reason})
	})
}

// NoteBackup logs a backup that was just written, perhaps by another process.
func (w *Workstation) NoteBackup(passphrase string) error {
	w.unsealing.Lock()
	defer w.unsealing.Unlock()
	opened, err := w.openVault(passphrase)
	if err != nil {
		return err
	}
	err = w.noteWithKeys(opened, outcome.BackedUp, "a backup of the keys, secrets and history was written")
	if err != nil {
		return err
	}
	return w.loop.Do(func() error {
		return w.stored.settings.Change(func(s *settings.Settings) { s.BackedUpAt = w.config.now() })
	})
}

// wrongSecrets counts the failed tries that are not yet in the log. Without the key nothing can be
// signed, and an entry for each would let anyone at the keyboard fill the disk.
type wrongSecrets struct {
	Count int64        `json:"count"`
	First pulse.Millis `json:"first"`
	Last  pulse.Millis `json:"last"`
}

const wrongSecretsKey = "workstation/wrong-passphrases"

// countIfWrong returns err, and counts it if it is a wrong passphrase. It is called outside the loop.
func (w *Workstation) countIfWrong(err error) error {
	if !errors.Is(err, vault.ErrWrongSecret) {
		return err
	}
	_ = w.loop.Do(func() error { // the try is refused whether or not it can be counted
		if w.closed || w.stored == nil {
			return nil
		}
		db, tries := w.storage.Database(), wrongSecrets{}
		if db.Load(wrongSecretsKey, &tries) != nil || tries.Count == 0 {
			tries = wrongSecrets{First: w.config.now()}
		}
		tries.Count, tries.Last = tries.Count+1, w.config.now()
		return db.Save(wrongSecretsKey, tries)
	})
	return err
}

// noteWrongSecrets makes one entry of the tries so far. If it cannot, they wait for the next time.
func (w *Workstation) noteWrongSecrets(u *unlocked) {
	db, tries := w.storage.Database(), wrongSecrets{}
	if db.Load(wrongSecretsKey, &tries) != nil || tries.Count == 0 {
		return
	}
	at := func(when pulse.Millis) string { return when.Time().UTC().Format(time.RFC3339) }
	reason := "a wrong passphrase was given once, at " + at(tries.First)
	if tries.Count > 1 {
		reason = fmt.Sprintf("a wrong passphrase was given %d times, from %s to %s",
			tries.Count, at(tries.First), at(tries.Last))
	}
	if u.journal.Note(outcome.UnlockFailed, pulse.Hash{}, audit.Entry{Reason: reason}) == nil {
		_ = db.Save(wrongSecretsKey, wrongSecrets{}) // at worst they are logged twice
	}
}
