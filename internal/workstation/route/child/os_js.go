package child

import "syscall"

// A browser starts no programs. This only lets the package build there.
func OwnSession() *syscall.SysProcAttr { return nil }
