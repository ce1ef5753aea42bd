package migration

import (
	"context"
	"errors"
	"time"
)

func openSQLite(context.Context, target, time.Duration) (database, error) {
	return nil, errors.New("a browser has no SQLite files")
}
