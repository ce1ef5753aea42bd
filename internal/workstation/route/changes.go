package route

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
)

// systemFolders belong to the system's packages, unlike /usr/local and /opt.
var systemFolders = regexp.MustCompile(
	`^(/usr)?/(s?bin|lib(32|64|exec)?)/|^/usr/share/|^/nix/store/|^/System/|^(?i:[a-z]:\\Windows\\)`)

// ChangesSince words, for the owner, how m differs from an earlier makeup of its route. Edits
// come before system updates. Each text that changed has a diff.
func (m Makeup) ChangesSince(earlier Makeup) (words []string, diffs []document.Document) {
	var updates []string
	for _, part := range m {
		was, had := earlier.find(part.Path)
		hasDiff := part.Text != "" && (was.Text != "" || !had)
		switch {
		case had && was.SHA256 == part.SHA256:
			continue
		case had && systemFolders.MatchString(part.Path):
			updates = append(updates, "system update of "+part.Path)
		case had && hasDiff:
			words = append(words, filepath.Base(part.Path)+" was edited")
		case had:
			words = append(words, part.Path+" was changed, and is too long or not text, so no diff is shown")
		case hasDiff:
			words = append(words, "it now uses "+part.Path)
		default:
			words = append(words, "it now uses "+part.Path+", which is not shown")
		}
		if hasDiff {
			diffs = append(diffs, diffOf(was, part))
		}
	}
	for _, was := range earlier {
		if _, kept := m.find(was.Path); !kept {
			words = append(words, "it no longer uses "+was.Path)
		}
	}
	return append(words, updates...), diffs
}

func (m Makeup) find(path string) (Part, bool) {
	if i := slices.IndexFunc(m, func(part Part) bool { return part.Path == path }); i >= 0 {
		return m[i], true
	}
	return Part{}, false
}

func diffOf(was, now Part) document.Document {
	name := strings.ReplaceAll(filepath.Base(now.Path), "\n", " ")
	unified := string(diff.Diff("a/"+name, []byte(was.Text), "b/"+name, []byte(now.Text)))
	_, unified, _ = strings.Cut(unified, "\n") // its first line only repeats the names
	return document.Document{Title: name, Format: document.Diff, Text: unified}
}
