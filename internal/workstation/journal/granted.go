package journal

import (
	"encoding/json"

	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Granted is what each route of a ticket was made of when it was proposed, by route name.
type Granted map[string]route.Makeup

func grantedKey(ticket pulse.Hash) string { return "workstation/granted/" + ticket.String() }

// SaveGranted seals it, since a script may hold a credential.
func (l *Log) SaveGranted(sealer storage.Sealer, ticket pulse.Hash, granted Granted) error {
	plain, err := json.Marshal(granted)
	if err != nil {
		return err
	}
	return l.db.Save(grantedKey(ticket), sealer.Seal(grantedKey(ticket), plain))
}

// Granted returns nil for a ticket from release 0.1, which kept no such record.
func (l *Log) Granted(sealer storage.Sealer, ticket pulse.Hash) (granted Granted, err error) {
	var sealed []byte
	if err := l.db.Load(grantedKey(ticket), &sealed); err != nil || sealed == nil {
		return nil, err
	}
	plain, err := sealer.Unseal(grantedKey(ticket), sealed)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(plain, &granted)
	return granted, err
}
