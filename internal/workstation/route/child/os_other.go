//go:build !unix

package child

import (
	"os"
	"os/exec"
)

func ownProgram() (string, error) { return os.Executable() }

func childEnv() []string { return []string{"SystemRoot=" + os.Getenv("SystemRoot")} }

func becomeSupervisor() error { return nil }

func tieToChild(cmd *exec.Cmd, _ *os.File) { cmd.SysProcAttr = OwnSession() }

// killGroup reaches only the program itself here.
func killGroup(pid int) {
	if process, err := os.FindProcess(pid); err == nil && pid > 0 {
		_ = process.Kill()
	}
}

func killAll(pid int) { killGroup(pid) }

func anyLeft(int) bool { return false }

// IsRoutePeer cannot tell here.
func IsRoutePeer(uintptr) (bool, error) { return false, nil }
