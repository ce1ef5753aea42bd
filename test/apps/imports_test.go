package apps_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/pulse-qr/pulse-qr/"
	rules := []struct{ packages, mustNotReach string }{
		{`^(pulse|gate|owner)$`, `qrwire|qrcode|gozxing|camera|sqlite|sqlstore|^net$`},
		{`^(qrwire|camera|camera/scan|internal/sim/optics)$`, `^(pulse|gate|owner|internal/link/message)$`},
		{`^(cmd/pulse-qr-phone|internal/phone(/.*)?)$`, `^(gate|internal/(workstation|sim)(/.*)?)$`},
		{`^internal/(workstation|ui/terminal/workstationterm)$`, `^(owner|internal/(phone|sim)(/.*)?)$`},
		{`^internal/ui/(workstationui|phoneui|widgets|qrview|launch|terminal(/.*)?)$`, `^internal/sim(/|$)`},
		{`^(cmd/pulse-qr-phone|internal/phone(/.*)?)$`, `excelize|batchfile`},
		{`^client$`, `^(gate|owner|internal/workstation|internal/storage/vault)$`},
	}
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	mayKnowFyne := regexp.MustCompile(`^(cmd|internal/ui|bench|test)/`)
	for line := range strings.Lines(strings.ReplaceAll(string(listed), module, "")) {
		words := strings.Fields(line)
		name, reached := words[0], words[1:]
		if strings.Contains(line, "fyne.io") && !mayKnowFyne.MatchString(name) {
			t.Errorf("%s knows Fyne", name)
		}
		for _, rule := range rules {
			if !regexp.MustCompile(rule.packages).MatchString(name) {
				continue
			}
			forbidden := regexp.MustCompile(rule.mustNotReach)
			for _, other := range reached {
				if forbidden.MatchString(other) {
					t.Errorf("%s reaches %s", name, other)
				}
			}
		}
	}
}
