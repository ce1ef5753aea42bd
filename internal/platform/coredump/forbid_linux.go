package coredump

import (
	"errors"

	"golang.org/x/sys/unix"
)

// The limit alone does not bind a dump that is piped to a collector.
func forbid() error {
	return errors.Join(unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}
