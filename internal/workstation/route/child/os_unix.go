//go:build unix

package child

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

func childEnv() []string { return []string{} }

// OwnSession keeps a process away from the operator's terminal and its Ctrl-C, and gives it a group to kill.
func OwnSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func becomeSupervisor() error {
	// Caught rather than ignored, since a program would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)
	return claimDescendants()
}

// tieToChild has the program hold the marker too, in case the child is killed.
func tieToChild(cmd *exec.Cmd, marker *os.File) {
	attr := OwnSession()
	if cmd.SysProcAttr != nil {
		attr.Credential = cmd.SysProcAttr.Credential
	}
	cmd.SysProcAttr = attr
	dieWithParent(cmd.SysProcAttr)
	if marker != nil {
		cmd.ExtraFiles = append(cmd.ExtraFiles, marker)
	}
}

func killGroup(group int) {
	if group > 0 {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
}
