//go:build unix

package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/catalog"
	. "github.com/pulse-qr/pulse-qr/internal/workstation/route/routetest"
)

// settle waits until the catalog trusts the change times of the files just written.
func settle() { time.Sleep(2100 * time.Millisecond) }

func TestFindSeesTheDiskAsItIsNow(t *testing.T) {
	const text = "program = 'tool'\nargs = ['later.sh']\nenv = {PATH = 'first:second'}\n"
	write := func(name, text string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700) }
	}
	chmod := func(name string, mode os.FileMode) func(string) error {
		return func(dir string) error { return os.Chmod(filepath.Join(dir, name), mode) }
	}
	changes := map[string]func(dir string) error{
		"edited to the same size":  write("r.toml", strings.Replace(text, "later", "other", 1)),
		"removed":                  func(dir string) error { return os.Remove(filepath.Join(dir, "r.toml")) },
		"program changed":          write("second/tool", "two"),
		"program shadowed":         write("first/tool", "two"),
		"script appeared":          write("later.sh", ""),
		"name in other case":       write("R.toml", text+"title = 'Other'"),
		"file opened to others":    chmod("r.toml", 0o666),
		"folder opened to others":  chmod(".", 0o777),
		"program opened to others": chmod("second", 0o777),
		"program not executable":   chmod("second/tool", 0o600),
	}
	for _, settled := range []bool{false, true} {
		dirs := map[string]string{}
		for name := range changes {
			dir := t.TempDir()
			for _, folder := range []string{"first", "second"} {
				if err := os.Mkdir(filepath.Join(dir, folder), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			Write(t, dir, "second/tool", "one")
			Write(t, dir, "r.toml", text)
			dirs[name] = dir
		}
		if settled {
			settle()
		}
		for name, change := range changes {
			routes := catalog.New(dirs[name], nil)
			before := Must(routes.Find(" R "))
			if all, _ := routes.All(); settled && (all[1] != before || Must(routes.Find("r")) != before) {
				t.Errorf("%s: an unchanged file was parsed again", name)
			}
			if err := change(dirs[name]); err != nil {
				t.Fatal(err)
			}
			got, err := routes.Find("r")
			want, wantErr := catalog.New(dirs[name], nil).Find("r")
			if fmt.Sprint(err) != fmt.Sprint(wantErr) {
				t.Errorf("%s: got %v, want %v", name, err, wantErr)
			} else if err == nil && (got.Form.Hash() != want.Form.Hash() || got.Form.Hash() == before.Form.Hash()) {
				t.Errorf("%s: the change was not seen", name)
			}
		}
	}
}

func TestAnUnknownNameListsTheRoutes(t *testing.T) {
	const want = `there is no route "new"; the routes are: pay`
	if _, err := catalog.New("", nil).Find("new"); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	dir := t.TempDir()
	routes := catalog.New(dir, nil)
	Write(t, dir, "new.toml", "oops")
	_, err := routes.Find("new")
	if reason, step := remedy.Split(err); !strings.HasPrefix(reason, want) || step.Action != remedy.CheckRoutes {
		t.Errorf("got %v", err)
	}
	Write(t, dir, "new.toml", "program = 'echo'")
	if _, err := routes.Find("new"); err != nil {
		t.Error(err)
	}
}

// The workstation finds one route for each request, and lists them all for its screens.
func BenchmarkCatalog(b *testing.B) {
	for _, count := range []int{8, 640} {
		dir := b.TempDir()
		for i := range count {
			Write(b, dir, fmt.Sprintf("r%d.toml", i), "program = 'echo'\nargs = ['{to}']\nfield = [{name = 'to'}]")
		}
		settle()
		routes := catalog.New(dir, nil)
		routes.All()
		b.Run(fmt.Sprint("Find/", count), func(b *testing.B) {
			for b.Loop() {
				Must(routes.Find("r7"))
			}
		})
		b.Run(fmt.Sprint("All/", count), func(b *testing.B) {
			for b.Loop() {
				routes.All()
			}
		})
	}
}
