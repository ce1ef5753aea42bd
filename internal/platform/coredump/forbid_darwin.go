package coredump

import "golang.org/x/sys/unix"

func forbid() error { return unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) }
