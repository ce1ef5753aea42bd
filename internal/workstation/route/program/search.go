package program

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// searchVariables list the folders where a program looks for code to run.
var searchVariables = []string{
	"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB",
}

// baseEnv leaves out of PATH any folder that is open to other users, as /usr/local/bin is on some systems.
func baseEnv(file *route.File) map[string]string {
	if runtime.GOOS == "windows" {
		root := os.Getenv("SystemRoot")
		return map[string]string{"SystemRoot": root, "PATH": root + `\System32;` + root}
	}
	isOpen := func(dir string) bool {
		return route.Observe(file, dir, func() bool { return route.CheckSearchFolder(dir) != nil })
	}
	folders := slices.DeleteFunc([]string{"/usr/local/bin", "/usr/bin", "/bin"}, isOpen)
	return map[string]string{"PATH": strings.Join(folders, ":"), "LANG": "C.UTF-8"}
}

// guardSearch refuses a variable through which another user could supply code, now and before each act.
func (l loader) guardSearch(name, value string) error {
	if !slices.Contains(searchVariables, name) {
		return nil
	}
	for _, dir := range filepath.SplitList(value) {
		if err := l.file.Require(func() error { return route.CheckSearchFolder(l.asTyped(dir)) }); err != nil {
			return fmt.Errorf("in %s: %w", name, err)
		}
	}
	return nil
}
