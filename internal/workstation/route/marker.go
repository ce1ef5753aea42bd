package route

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// markerFolder is beside [Folder].
const markerFolder = "running"

// Marker is a file that an act's processes hold for as long as any of them
// lives, so that even a gate that has restarted can tell. The zero value is none.
type Marker struct{ Path string }

func (r *Route) marker(idempotencyKey string) Marker {
	if r.Path == "" {
		return Marker{}
	}
	stateFolder := filepath.Dir(filepath.Dir(r.Path))
	return Marker{filepath.Join(stateFolder, markerFolder, fmt.Sprintf("%x", sha256.Sum256([]byte(idempotencyKey))))}
}

// probing keeps one look at a marker from taking another for the act.
var probing sync.Mutex

// MayStillRun reports whether a process of the act with this key can still be running.
func (r *Route) MayStillRun(idempotencyKey string) bool {
	path := r.marker(idempotencyKey).Path
	probing.Lock()
	defer probing.Unlock()
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return false
	}
	return !removeIfAbandoned(path)
}

// HeldMarker is a marker in the hands of the act's child. A nil one does nothing.
type HeldMarker struct{ file *os.File }

// Hold makes the marker.
func (m Marker) Hold() (*HeldMarker, error) {
	if m.Path == "" {
		return nil, nil
	}
	if err := os.MkdirAll(filepath.Dir(m.Path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(m.Path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &HeldMarker{file}, holdOpen(file)
}

// File is for a program to inherit.
func (h *HeldMarker) File() *os.File {
	if h == nil {
		return nil
	}
	return h.file
}

// NoteGroup records the program's process group, whose members may have closed the file.
func (h *HeldMarker) NoteGroup(group int) {
	if h != nil {
		fmt.Fprintln(h.file, group)
	}
}

// Release says that nothing of the act runs any more.
func (h *HeldMarker) Release() {
	if h != nil {
		h.file.Close()
		os.Remove(h.file.Name())
	}
}
