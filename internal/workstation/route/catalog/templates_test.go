//go:build unix

package catalog_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/assets"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/catalog"
	. "github.com/pulse-qr/pulse-qr/internal/workstation/route/routetest"
)

func TestEveryTemplateLoads(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, Must(fs.Sub(assets.Routes, "routes"))); err != nil {
		t.Fatal(err)
	}
	if routes, problems := catalog.New(dir, nil).All(); len(routes) != 1+len(Must(os.ReadDir(dir))) || problems != nil {
		t.Error(problems)
	}
}

func TestATemplateTakesAnAddressAsGiven(t *testing.T) {
	text := string(Must(assets.Template("payment", " https://bank.example/v1/ ")))
	for _, want := range []string{`"https://bank.example/v1/"`, `"https://bank.example/v1/{idempotency_key}"`} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in %s", want, text)
		}
	}
	for _, name := range []string{"command", "payment", "payouts", "deploy", "message"} {
		Must(assets.Template(name, ""))
	}
}
