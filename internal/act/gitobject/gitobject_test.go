package gitobject

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

var (
	someID = SHA1.Sum(BlobKind, "a\n")
	head   = "tree " + someID.String() + "\n"
	parent = "parent " + someID.String() + "\n"
	author = "author A <a@example.org> 7 +0000\n"
)

func entry(mode, name string) string { return mode + " " + name + "\x00" + string(someID) }

func TestHashesAreGits(t *testing.T) {
	for got, want := range map[ID]string{
		SHA1.Sum(TreeKind, ""):   "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
		SHA256.Sum(TreeKind, ""): "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatCouldBeReadInTwoWaysIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		"two trees":         head + head + author + "\nm",
		"a late parent":     head + author + parent + "\nm",
		"two authors":       head + author + author + "\nm",
		"a NUL":             head + "author \x00\n\nm",
		"a folded tree":     head + " more\n\nm",
		"a short parent":    head + "parent 1234\n\nm",
		"mixed hashes":      head + "parent " + SHA256.Zero().String() + "\n\nm",
		"a header, no name": " " + head + "\nm",
	} {
		if _, err := ParseCommit(text); err == nil {
			t.Errorf("a commit with %s passed", name)
		}
	}
	for name, text := range map[string]string{
		"a name twice":      entry("100644", "a") + entry("100755", "a"),
		"a file and folder": entry("120000", "a") + entry("100644", "a.b") + entry("40000", "a"),
		"a wrong order":     entry("40000", "a") + entry("100644", "a.b"),
		"a slash":           entry("100644", "a/b"),
		"a way up":          entry("40000", ".."),
		"git's own folder":  entry("40000", ".GIT"),
		"no name":           entry("100644", ""),
		"a setuid mode":     entry("104755", "a"),
		"a padded mode":     entry("0100644", "a"),
		"a cut":             entry("100644", "a")[:12],
	} {
		if _, err := ParseTree(text, SHA1); err == nil {
			t.Errorf("a tree with %s passed", name)
		}
	}
}

func FuzzParseCommit(f *testing.F) {
	f.Add(head + parent + author + "gpgsig a\n b\n \n\nSubject\n\nBody")
	f.Add("object " + someID.String() + "\ntype commit\ntag v1\n\nm")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseTag(text)
		c, err := ParseCommit(text)
		if err != nil {
			return
		}
		c.Person("author")
		// Only a hash's letter case, and the blank line before no message, may differ.
		if again := c.String(); !strings.EqualFold(again, text) && !strings.EqualFold(again, text+"\n") {
			t.Errorf("%q came back as %q", text, again)
		}
	})
}

func FuzzParseTree(f *testing.F) {
	f.Add(entry("100644", "a.b") + entry("40000", "a") + entry("160000", "b"))
	f.Fuzz(func(t *testing.T, data string) {
		entries, err := ParseTree(data, SHA1)
		again, names := "", map[string]bool{}
		for _, e := range entries {
			again += string(e.Mode) + " " + e.Name + "\x00" + string(e.ID)
			names[e.Name] = true
		}
		if err == nil && (again != data || len(names) != len(entries)) {
			t.Errorf("%q came back as %q", data, again)
		}
	})
}

func FuzzReadAnswer(f *testing.F) {
	for _, answer := range []string{"blob 2\na\n", "blob 2\nb\n", "tree 2\na\n", "blob 9\na\n", "blob -1\n"} {
		f.Add([]byte(answer))
	}
	f.Fuzz(func(t *testing.T, answer []byte) {
		want := Want{IDs: []ID{someID}, Each: 100, Total: 100}
		_ = want.ReadAnswer(bytes.NewReader(answer), func(object Info, data io.Reader) error {
			if data == nil {
				return nil
			}
			if got, err := io.ReadAll(data); err == nil && (string(got) != "a\n" || object.Kind != BlobKind) {
				t.Errorf("the %s %q passed for another object", object.Kind, got)
			}
			return nil
		})
	})
}
