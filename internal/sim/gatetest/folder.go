package gatetest

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// FastFolder makes a temporary folder for a very long run of acts. It is on a
// RAM disk if there is one with 2 GB free, since syncs would take most of the time.
func FastFolder() (string, error) {
	const ramDisk, neededKB = "/dev/shm", 2 << 20
	parent := ""
	report, _ := exec.Command("df", "-k", "--output=avail", ramDisk).Output()
	if free, _ := strconv.Atoi(strings.Trim(string(report), "Avail \n")); free >= neededKB {
		parent = ramDisk
	}
	return os.MkdirTemp(parent, "pulse-qr-")
}
