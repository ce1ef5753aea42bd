package child

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownProgram is the running program even if an upgrade has replaced its file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// A route's processes are marked by a lowered hard limit on file locks. Linux
// does not enforce that limit, every descendant inherits it, and only root can raise it.
const markedLimit = 1<<31 - 2

// highestMarked is the limit that this process's children take, and that their descendants cannot pass.
func highestMarked() (uint64, error) {
	var own unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_LOCKS, &own)
	return min(max(own.Max, 1)-1, markedLimit), err
}

// claimDescendants marks them, and makes this process the parent of any that daemonise.
func claimDescendants() error {
	limit, err := highestMarked()
	if err != nil {
		return err
	}
	// Emulators lack this. Then the timeout reaches only the program's group, and what still has its parent.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	return unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: limit, Max: limit})
}

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// anyLeft collects the descendants that have ended, and reports whether any runs on.
func anyLeft(int) bool {
	for {
		pid, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil)
		if pid <= 0 {
			return !errors.Is(err, unix.ECHILD)
		}
	}
}

// killAll kills every descendant, also those that have left the program's group.
func killAll(group int) {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent := parentOf(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	for doomed := children[os.Getpid()]; len(doomed) > 0; doomed = doomed[1:] {
		pid := doomed[0]
		// Once no descendant is in the group, its number may be a stranger's.
		if found, _ := unix.Getpgid(pid); found == group {
			killGroup(group)
		}
		_ = unix.Kill(pid, unix.SIGKILL)
		doomed = append(doomed, children[pid]...)
		delete(children, pid)
	}
}

// parentOf returns 0 for a process that has gone.
func parentOf(pid int) (parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	var state string
	_, _ = fmt.Sscan(string(afterName), &state, &parent)
	return parent
}

var hardLockLimit = regexp.MustCompile(`(?m)^Max file locks +\S+ +(\S+)`)

// IsRoutePeer reports whether the other end of a Unix socket is a route's program, or stems from one.
func IsRoutePeer(socket uintptr) (bool, error) {
	peer, err := unix.GetsockoptUcred(int(socket), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || peer.Pid == 0 { // 0 is outside this namespace, where no descendant can be
		return false, err
	}
	marked, err := highestMarked()
	if err != nil {
		return false, err
	}
	var limit unix.Rlimit
	if unix.Prlimit(int(peer.Pid), unix.RLIMIT_LOCKS, nil, &limit) == nil {
		return limit.Max <= marked, nil
	}
	// That call is refused for a process with another user or group.
	limits, err := os.ReadFile(fmt.Sprintf("/proc/%d/limits", peer.Pid))
	found := hardLockLimit.FindSubmatch(limits)
	if found == nil {
		return false, errors.Join(errors.New("its limits cannot be read"), err)
	}
	hard, notANumber := strconv.ParseUint(string(found[1]), 10, 64)
	return notANumber == nil && hard <= marked, nil
}
