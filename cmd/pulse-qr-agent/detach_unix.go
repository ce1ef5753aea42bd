//go:build unix

package main

import "syscall"

// detached keeps a process from ending with its terminal, or with its parent's group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
