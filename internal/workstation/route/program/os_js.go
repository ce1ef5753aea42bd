package program

import (
	"os"
	"syscall"
)

// A browser starts no programs. These only let the package build there.

func baseEnv() map[string]string { return map[string]string{} }

func ownGroup() *syscall.SysProcAttr { return nil }

func killGroup(p *os.Process) { _ = p.Kill() }
