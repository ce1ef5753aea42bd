package delegateserver

import "golang.org/x/sys/unix"

func socketUser(fd int) int {
	cred, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return unknownUser
	}
	return int(cred.Uid)
}
