package child

import "syscall"

// A browser starts no programs. This only lets the package build there.
func ownSession() *syscall.SysProcAttr { return nil }
