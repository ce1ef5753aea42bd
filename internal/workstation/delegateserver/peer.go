//go:build linux || darwin

package delegateserver

import (
	"net"

	"golang.org/x/sys/unix"
)

// peerUser asks the kernel which OS user connected.
func peerUser(conn *net.UnixConn) int {
	user := unknownUser
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { user = socketUser(int(fd)) })
	}
	return user
}

func canWrite(dir string) bool { return unix.Access(dir, unix.W_OK|unix.X_OK) == nil }
