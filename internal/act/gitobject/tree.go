package gitobject

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// Mode is a tree entry's mode, exactly as it is written.
type Mode string

// The modes that git writes.
const (
	File       Mode = "100644"
	Executable Mode = "100755"
	Link       Mode = "120000"
	Submodule  Mode = "160000"
	Folder     Mode = "40000"
)

// Long histories also hold these two, from early programs.
const groupWritable, paddedFolder Mode = "100664", "040000"

// IsFolder reports whether the entry is a tree.
func (m Mode) IsFolder() bool { return m == Folder || m == paddedFolder }

// IsBlob reports whether the entry is a file or a link.
func (m Mode) IsBlob() bool { return m == File || m == Executable || m == Link || m == groupWritable }

// Entry is one name in a tree. The zero Entry is none.
type Entry struct {
	Mode Mode
	Name string
	ID   ID
}

// Compare gives git's order, in which a folder's name counts as ending in a slash.
func (e Entry) Compare(other Entry) int {
	n := min(len(e.Name), len(other.Name))
	return cmp.Or(strings.Compare(e.Name[:n], other.Name[:n]), cmp.Compare(e.letter(n), other.letter(n)))
}

func (e Entry) letter(i int) byte {
	switch {
	case i < len(e.Name):
		return e.Name[i]
	case e.Mode.IsFolder():
		return '/'
	}
	return 0
}

// ParseTree reads a tree's entries, which share the memory of data.
func ParseTree(data string, format Format) ([]Entry, error) {
	const usualEntryBytes = 32
	entries := make([]Entry, 0, len(data)/usualEntryBytes)
	for data != "" {
		head, rest, _ := strings.Cut(data, "\x00")
		mode, name, _ := strings.Cut(head, " ")
		if len(rest) < int(format) {
			return nil, errors.New("an entry is cut short")
		}
		entry := Entry{Mode(mode), name, ID(rest[:format])}
		if err := entry.check(entries); err != nil {
			return nil, fmt.Errorf("the entry %s %w", payload.Quote(name), err)
		}
		entries, data = append(entries, entry), rest[format:]
	}
	return entries, nil
}

func (e Entry) check(earlier []Entry) error {
	switch {
	case !e.Mode.IsBlob() && !e.Mode.IsFolder() && e.Mode != Submodule:
		return fmt.Errorf("has the unknown mode %s", payload.Quote(string(e.Mode)))
	case e.Name == "" || e.Name == "." || e.Name == ".." || strings.Contains(e.Name, "/"),
		strings.EqualFold(e.Name, ".git"):
		return errors.New("has a name that git does not allow")
	case len(earlier) > 0 && earlier[len(earlier)-1].Compare(e) >= 0:
		return errors.New("is repeated or out of order")
	case e.Mode.IsFolder():
		if _, found := slices.BinarySearchFunc(earlier, Entry{Name: e.Name}, Entry.Compare); found {
			return errors.New("is both a file and a folder")
		}
	}
	return nil
}
