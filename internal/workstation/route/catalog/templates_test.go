//go:build unix

package catalog_test

import (
	"io/fs"
	"os"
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
