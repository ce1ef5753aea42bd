//go:build unix

package route

import (
	"io/fs"
	"os"
	"testing"

	"github.com/pulse-qr/pulse-qr/assets"
)

func TestEveryTemplateLoads(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, must(fs.Sub(assets.Routes, "routes"))); err != nil {
		t.Fatal(err)
	}
	if routes, problems := Load(dir, nil); len(routes) != 1+len(must(os.ReadDir(dir))) || problems != nil {
		t.Error(problems)
	}
}

// The workstation reads its routes again for each request.
func BenchmarkLoadTemplates(b *testing.B) {
	dir := b.TempDir()
	if err := os.CopyFS(dir, must(fs.Sub(assets.Routes, "routes"))); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		Load(dir, nil)
	}
}
