package route

import (
	"bytes"
	"crypto/sha256"
	"os"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Part is one file that a route is made of.
type Part struct {
	Path   string     `json:"path"`
	SHA256 pulse.Hash `json:"sha256"`
	// Text is there for the route file, and for a pinned file that is text of at most 64 KiB.
	Text string `json:"text,omitzero"`
}

// Makeup is a route's file, and then each pinned file. A built-in route has none.
type Makeup []Part

// Makeup returns what the route was made of when it loaded.
func (r *Route) Makeup() Makeup {
	if r.Path == "" {
		return nil
	}
	makeup := Makeup{{Path: r.Path, SHA256: pulse.Sum([]byte(r.text)), Text: r.text}}
	for _, pin := range r.pins {
		makeup = append(makeup, Part{Path: pin.path, SHA256: pin.sum, Text: pin.text})
	}
	return makeup
}

// smallText returns a file's text, if it is small, is text, and still has this hash.
func smallText(path string, sum [32]byte) string {
	if info, err := os.Stat(path); err != nil || info.Size() > maxSourceBytes {
		return ""
	}
	text, _ := os.ReadFile(path)
	if sha256.Sum256(text) != sum || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return ""
	}
	return string(text)
}

// Differences lists the files of m that earlier lacks, or had with other bytes.
func (m Makeup) Differences(earlier Makeup) (paths []string) {
	for _, part := range m {
		isSame := func(was Part) bool { return was.Path == part.Path && was.SHA256 == part.SHA256 }
		if !slices.ContainsFunc(earlier, isSame) {
			paths = append(paths, part.Path)
		}
	}
	return paths
}

// Missing lists the files of m that are no longer there.
func (m Makeup) Missing() (paths []string) {
	for _, part := range m {
		if !IsFile(part.Path) {
			paths = append(paths, part.Path)
		}
	}
	return paths
}

// TouchedSince lists the files of m that were written or replaced after a time.
func (m Makeup) TouchedSince(since time.Time) (paths []string) {
	for _, part := range m {
		if info, err := os.Stat(part.Path); err == nil && changeTime(info).After(since) {
			paths = append(paths, part.Path)
		}
	}
	return paths
}
