package glossary

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// technical are the sources that speak to auditors, programmers and the lab's audience.
var technical = regexp.MustCompile(`/(labui|labweb|glossary|audit|inspect|delegateserver)/|/outcome/outcome.go$`)

// The windows' tests check each screen that they see. This reads the texts of those that they do not reach.
func TestNoScreensTextHasJargon(t *testing.T) {
	jargon, files, sentences := Jargon(), token.NewFileSet(), 0
	check := func(node ast.Node) bool {
		text, ok := node.(*ast.BasicLit)
		// What has no space in it is a key or a name.
		if ok && text.Kind == token.STRING && strings.Contains(text.Value, " ") {
			sentences++
			if word := jargon.FindString(text.Value); word != "" {
				t.Errorf("%s says %q", files.Position(text.Pos()), word)
			}
		}
		return true
	}
	for _, folder := range []string{"ui", "phone", "workstation", "act"} {
		err := filepath.WalkDir("../../"+folder, func(path string, _ fs.DirEntry, err error) error {
			isSource := strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go")
			if err != nil || !isSource || technical.MatchString(filepath.ToSlash(path)) {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
			if err == nil {
				ast.Inspect(file, check)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if sentences < 1000 {
		t.Errorf("only %d texts were found", sentences)
	}
}
