package workstation

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

const settingsKey = "workstation/settings"

type settings struct {
	Name          string     `json:"name"`
	Camera        string     `json:"camera"`
	AllowSameUser bool       `json:"allowSameUser"`
	Delegates     []delegate `json:"delegates"`
	// Restored makes the next unlock end every ticket and forget the owner.
	Restored bool `json:"restored"`
	// Forgetful is for good after a restore: a request that the journal lacks may still have run.
	Forgetful bool `json:"forgetful"`
}

type delegate struct {
	Name string          `json:"name"`
	Key  pulse.PublicKey `json:"key"`
	// Ticket is zero until the owner grants one.
	Ticket pulse.Hash `json:"ticket"`
}

func (w *Workstation) loadSettings() error {
	if err := w.folder.DB.Load(settingsKey, &w.settings); err != nil {
		return err
	}
	end, err := audit.End(w.folder.DB)
	if err != nil || end.ChainLength == 0 {
		return err
	}
	last, err := audit.Read(w.folder.DB, end.ChainLength, end.ChainLength)
	if err != nil || len(last) == 0 {
		return errors.Join(errors.New("the log's last entry is missing or damaged; restore a backup"), err)
	}
	w.last = &last[0]
	return nil
}

// change edits the settings, durably or not at all.
func (w *Workstation) change(edit func(*settings)) error {
	if w.folder.DB == nil {
		return ErrNotSetUp
	}
	next := w.settings
	next.Delegates = slices.Clone(next.Delegates)
	edit(&next)
	if err := w.folder.DB.Save(settingsKey, next); err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	w.settings = next
	return nil
}

// SetCamera picks a camera by its id; "" is the best one found.
func (w *Workstation) SetCamera(id string) error {
	return w.loop.Do(func() error { return w.change(func(s *settings) { s.Camera = id }) })
}

// AllowSameUser lets a delegate that runs as the gate's OS user, or as root, ask
// for real routes. Such a delegate could take the credentials, so allowing it needs the passphrase.
func (w *Workstation) AllowSameUser(allow bool, passphrase string) error {
	if allow {
		if err := w.CheckPassphrase(passphrase); err != nil {
			return err
		}
	}
	return w.whenUnlocked(func() error {
		if err := w.change(func(s *settings) { s.AllowSameUser = allow }); err != nil {
			return err
		}
		return w.note(outcome.Configured, audit.Entry{Reason: fmt.Sprintf("real routes for delegates that share the gate's OS user: %t", allow)})
	})
}

var delegateName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,31}$`)

// DelegateName returns a typed name as the workstation keeps it, or says why it will not do.
func DelegateName(typed string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(typed))
	if !delegateName.MatchString(name) {
		return "", fmt.Errorf("%+q will not do as a delegate's name: use up to 32 letters, digits, dots and dashes", typed)
	}
	return name, nil
}

// AddDelegate names a key. It can ask for nothing until the owner grants it a ticket.
func (w *Workstation) AddDelegate(typedName string, key pulse.PublicKey) error {
	name, err := DelegateName(typedName)
	if err != nil {
		return err
	}
	return w.whenUnlocked(func() error {
		taken := slices.IndexFunc(w.settings.Delegates, func(d delegate) bool { return d.Name == name || d.Key == key })
		switch {
		case taken >= 0:
			return fmt.Errorf("delegate %s already has that name or key; choose another, or remove it first", w.settings.Delegates[taken].Name)
		case len(w.settings.Delegates) >= message.MaxDelegates:
			return fmt.Errorf("a workstation has at most %d delegates; remove one first", message.MaxDelegates)
		case key == pulse.PublicKey{}:
			return errors.New("a delegate needs a key")
		}
		if err := w.change(func(s *settings) { s.Delegates = append(s.Delegates, delegate{Name: name, Key: key}) }); err != nil {
			return err
		}
		return w.note(outcome.Configured, audit.Entry{Reason: "delegate added", Delegate: name, DelegateKey: key})
	})
}

// RemoveDelegate refuses a delegate's waiting and future requests.
func (w *Workstation) RemoveDelegate(name string) error {
	if _, err := DelegateName(name); err != nil {
		return err
	}
	return w.whenUnlocked(func() error {
		gone, err := w.delegateNamed(name)
		if err == nil {
			err = w.change(func(s *settings) {
				s.Delegates = slices.DeleteFunc(s.Delegates, func(d delegate) bool { return d == gone })
			})
		}
		if err != nil {
			return err
		}
		delete(w.leases, gone.Ticket)
		if w.proposal != nil && w.proposal.delegate == gone.Key {
			w.proposal = nil
		}
		w.endWaiting(func(r *request) bool { return r.Delegate == gone.Key }, Reply{Outcome: outcome.Stopped, Reason: "the operator removed this delegate"})
		return w.note(outcome.Configured, audit.Entry{Reason: "delegate removed", Delegate: gone.Name, DelegateKey: gone.Key})
	})
}

// delegateNamed takes "" for the only delegate.
func (w *Workstation) delegateNamed(typed string) (delegate, error) {
	name := strings.ToLower(strings.TrimSpace(typed))
	var names []string
	for _, d := range w.settings.Delegates {
		if d.Name == name || name == "" && len(w.settings.Delegates) == 1 {
			return d, nil
		}
		names = append(names, d.Name)
	}
	if len(names) == 0 {
		return delegate{}, errors.New("there is no delegate yet; add one first")
	}
	return delegate{}, fmt.Errorf("no delegate is named %+q; name one of: %s", typed, strings.Join(names, ", "))
}

func (w *Workstation) delegateWith(key pulse.PublicKey) (delegate, bool) {
	if i := slices.IndexFunc(w.settings.Delegates, func(d delegate) bool { return d.Key == key }); i >= 0 {
		return w.settings.Delegates[i], true
	}
	return delegate{}, false
}
