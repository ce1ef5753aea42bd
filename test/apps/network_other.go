//go:build !linux

package apps

import "syscall"

// withoutNetwork is nil: only Linux has network namespaces.
func withoutNetwork() *syscall.SysProcAttr { return nil }
