package program

import (
	"os"
	"syscall"
)

func baseEnv() map[string]string {
	root := os.Getenv("SystemRoot")
	return map[string]string{"SystemRoot": root, "PATH": root + `\System32;` + root}
}

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
}

func killGroup(p *os.Process) { _ = p.Kill() }
