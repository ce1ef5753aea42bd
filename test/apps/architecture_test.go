package apps_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestTheArchitecturePageNamesEveryInternalFolder(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	err = fs.WalkDir(os.DirFS(root), "internal", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case !regexp.MustCompile("[`/]" + entry.Name() + "[`/]").Match(page):
			t.Errorf("docs/architecture.md does not name %s", path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
