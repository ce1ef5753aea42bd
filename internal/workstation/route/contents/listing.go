package contents

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// Limits on an archive.
const (
	maxEntries      = 100_000
	maxListingBytes = 12 << 20
	maxFolders      = 64 // deep, in one path
	maxLinks        = 40 // in a chain, as in Linux
	// An act's archives may unpack to spareBytes, and maxRatio times their own size more.
	spareBytes = 256 << 20
	maxRatio   = 100
)

// limitError is an archive that may be sound, but is past a limit.
type limitError string

func (e limitError) Error() string { return string(e) }

const (
	errBomb     limitError = "it unpacks to over 256 MiB and 100 times its own size"
	errTooMany  limitError = "it has over 100,000 entries, or over 12 MiB of names"
	errTooDeep  limitError = "it has a path over 64 folders deep"
	errLayers   limitError = "it is compressed more than twice"
	errLinkLoop limitError = "its links lead in a circle"
	errOverlap  limitError = "its entries overlap"
)

func explain(kind string, err error) error {
	if _, isLimit := errors.AsType[limitError](err); isLimit {
		return fmt.Errorf("this %s archive is refused: %w", kind, err)
	}
	return fmt.Errorf("this %s archive is damaged or cut short, so its entries cannot be listed: %w", kind, err)
}

// A lister adds a file's entries to a listing, and returns its kind of archive, or "" if it is not that kind.
type lister func(*listing, *io.SectionReader) (kind string, err error)

// listing is an archive's entries so far. Nothing is ever unpacked, nor an archive inside another opened.
type listing struct {
	ctx context.Context
	act *Reader

	text  strings.Builder
	names map[string]string // each path, and where it leads if it is a symbolic link

	count, escaping, repeated int
	hasOtherData              bool // after its end
}

// entry is one thing in an archive.
type entry struct {
	name, target string // only a link has a target
	mode         fs.FileMode
	size         int64
}

// spend counts bytes that unpacking would give.
func (l *listing) spend(size int64) error {
	if size < 0 || size > spareBytes+maxRatio*l.act.packed-l.act.unpacked {
		return errBomb
	}
	l.act.unpacked += size
	return l.ctx.Err()
}

// leadsOutside also reads a path as Windows would.
func leadsOutside(name string) bool {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	return path.IsAbs(name) || strings.HasPrefix(name+"/", "../") || strings.Index(name, ":") == 1
}

func (l *listing) add(e entry) error {
	name, leadsTo := path.Clean(e.name), ""
	l.count++
	switch {
	case l.count > maxEntries || l.text.Len()+len(e.name)+len(e.target) > maxListingBytes:
		return errTooMany
	case strings.Count(name, "/") > maxFolders:
		return errTooDeep
	}
	fmt.Fprintf(&l.text, "%s %10d %s", e.mode, e.size, payload.Escape(e.name))
	if e.target != "" {
		fmt.Fprintf(&l.text, " -> %s", payload.Escape(e.target))
	}
	if e.mode&fs.ModeSymlink != 0 && e.target != "" {
		leadsTo = path.Join(path.Dir(name), e.target)
	}
	isHardLink := e.target != "" && leadsTo == ""
	if leadsOutside(e.name) || leadsOutside(leadsTo) || path.IsAbs(e.target) || isHardLink && leadsOutside(e.target) {
		l.escaping++
		l.text.WriteString("  [LEADS OUTSIDE]")
		leadsTo = ""
	}
	if _, again := l.names[name]; again && !e.mode.IsDir() {
		l.repeated++
		l.text.WriteString("  [NAMED AGAIN]")
	}
	l.names[name] = leadsTo
	l.text.WriteByte('\n')
	return l.spend(e.size)
}

func (l *listing) checkLinks() error {
	for _, target := range l.names {
		for links := 0; target != ""; links++ {
			if links > maxLinks {
				return errLinkLoop
			}
			target = l.names[target]
		}
	}
	return nil
}

// warning says why the archive counts as not shown.
func (l *listing) warning(kind string) string {
	text := fmt.Sprintf("it is a %s archive: its entries (%d) are listed, and their contents are not shown",
		kind, l.count)
	if l.escaping > 0 {
		text += fmt.Sprintf("; paths that lead outside its folder: %d", l.escaping)
	}
	if l.repeated > 0 {
		text += fmt.Sprintf("; names given twice: %d", l.repeated)
	}
	if l.hasOtherData {
		text += "; other data follows its end"
	}
	return text
}
