//go:build !linux && !darwin

package delegateserver

import "net"

// peerUser cannot tell here, so every peer counts as the gate's own user.
func peerUser(*net.UnixConn) int { return unknownUser }

func canWrite(string) bool { return false }
