// Package desktop is what the workstation's window needs of a desktop session, and Fyne lacks: a notification
// that can be taken back, whether there is a tray, starting at login, and printing.
package desktop

import (
	"bytes"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
)

const appID = "io.github.pulseqr.agent"

// Print sends plain text to the default printer.
func Print(text string) error {
	spooler := exec.Command("lp")
	if runtime.GOOS == "windows" {
		spooler = exec.Command("powershell", "-NoProfile", "-Command", "$input | Out-Printer")
	}
	spooler.Stdin = strings.NewReader(text)
	said, err := spooler.CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot print; check that there is a default printer: %w %s", err, bytes.TrimSpace(said))
	}
	return nil
}
