package delegateserver

import (
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

func socketUser(fd int) int {
	cred, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || int(cred.Uid) == unmappedUser() {
		return unknownUser
	}
	return int(cred.Uid)
}

// unmappedUser is the number under which, inside a user namespace, every user
// from outside it shows, root included.
var unmappedUser = sync.OnceValue(func() int {
	ranges, err := os.ReadFile("/proc/self/uid_map")
	if err == nil && strings.Join(strings.Fields(string(ranges)), " ") == "0 0 4294967295" {
		return unknownUser
	}
	text, _ := os.ReadFile("/proc/sys/kernel/overflowuid")
	if user, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return user
	}
	return 65534
})
