package child

import (
	"bytes"
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func ownProgram() (string, error) { return os.Executable() }

// macOS cannot adopt or mark descendants, so the program's group stands for them.
func claimDescendants() error { return nil }

func dieWithParent(*syscall.SysProcAttr) {}

func anyLeft(group int) bool { return group > 0 && !errors.Is(unix.Kill(-group, 0), unix.ESRCH) }

func killAll(group int) { killGroup(group) }

// IsRoutePeer reports whether the other end of a Unix socket is a route's program, or stems from one.
// One that daemonises is known by its environment, unless it has cleared that too.
func IsRoutePeer(socket uintptr) (bool, error) {
	pid, err := unix.GetsockoptInt(int(socket), unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	for err == nil && pid > 1 {
		started, _ := unix.SysctlRaw("kern.procargs2", pid) // refused for another user's process
		if bytes.Contains(started, []byte("\x00"+hiddenCommand+"\x00")) ||
			bytes.Contains(started, []byte("\x00PULSE_QR_IDEMPOTENCY_KEY=")) {
			return true, nil
		}
		var process *unix.KinfoProc
		process, err = unix.SysctlKinfoProc("kern.proc.pid", pid)
		if err == nil {
			pid = int(process.Eproc.Ppid)
		}
	}
	return false, err
}
