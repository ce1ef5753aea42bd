//go:build cgo

// Only a command built with cgo holds Fyne.

package widgets_test

import (
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestStartingIsQuietUnderTheCLocale(t *testing.T) {
	self := exec.Command(os.Args[0], "-test.list=nothing")
	self.Env = append(os.Environ(), "LC_ALL=C", "LANGUAGE=")
	if said, err := self.CombinedOutput(); err != nil || strings.Contains(string(said), "Fyne") {
		t.Errorf("%v: %s", err, said)
	}
	if log.Writer() == io.Discard {
		t.Error("the log is still silenced")
	}
}
