package phone_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func goForBrowser(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, output)
	}
	return string(output)
}

func TestThePhoneBuildsForABrowserWithoutDiskOrDrivers(t *testing.T) {
	native := regexp.MustCompile(`sqlite|sqlstore|statedir|storage/vault|flock|mediadevices|v4l|bluetooth|dbus`)
	for name := range strings.FieldsSeq(goForBrowser(t, "list", "-deps", ".")) {
		if native.MatchString(name) {
			t.Errorf("the phone links %s", name)
		}
	}
	goForBrowser(t, "build", ".")
}
