package journal

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
)

// Outputs returns the way to what each logged act's program wrote, for an export.
func Outputs(db storage.Database, sealer storage.Sealer) func(audit.Record) (output, errorText []byte, err error) {
	return func(r audit.Record) ([]byte, []byte, error) {
		row, err := db.Request(requestKey(r.Receipt.Executor, r.Entry.DelegateKey, r.Entry.ID))
		if row == nil {
			return nil, nil, errors.Join(errors.New("its output is missing"), err)
		}
		reply, err := replyIn(*row, sealer)
		return reply.Output, reply.Errors, err
	}
}

func replyIn(row storage.Request, sealer storage.Sealer) (reply Reply, err error) {
	detail, err := row.Reply(sealer)
	if err == nil {
		err = json.Unmarshal(detail, &reply)
	}
	if err != nil {
		return reply, fmt.Errorf("the stored outcome cannot be read: %w", err)
	}
	return reply, nil
}
