package camera

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// maxCandidates is how far back Next looks for a whole picture.
const maxCandidates = 32

// Watch is a camera made of picture files. Path is one picture that something
// keeps rewriting, which need not exist yet, or a folder that gains .png and .jpg
// files. Next gives the newest, starting with one already there, and skips files
// that are half written or not pictures.
func Watch(path string) (Source, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// A file is watched through its folder, so that replacing it by rename is seen.
	w := &watcher{folder: filepath.Dir(path), file: path, changed: newBell()}
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		w.folder, w.file = path, ""
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%w: %s is not a picture file or a folder", ErrMissing, path)
	case err != nil && (!errors.Is(err, fs.ErrNotExist) || !IsPictureName(path)):
		return nil, fmt.Errorf("%w: name a picture file or a folder that exists: %w", ErrMissing, err)
	}
	w.events, err = fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", w.folder, err)
	}
	if err := w.events.Add(w.folder); err != nil {
		w.events.Close()
		return nil, fmt.Errorf("%w: cannot watch the folder %s: %w", ErrMissing, w.folder, err)
	}
	w.noteExisting()
	go w.follow()
	return w, nil
}

// watcher only notes which files change. Next decodes, so a picture that is
// replaced before anyone wants it costs nothing.
type watcher struct {
	folder  string
	file    string // empty when any picture in the folder will do
	events  *fsnotify.Watcher
	changed bell

	mu         sync.Mutex
	candidates []string // changed since the last frame, oldest first
	err        error
}

func (w *watcher) Next(ctx context.Context) (*image.Gray, error) {
	return w.changed.await(ctx, w.readNewest)
}

func (w *watcher) Close() error {
	w.end(errClosed)
	return w.events.Close()
}

func (w *watcher) readNewest() (*image.Gray, error) {
	w.mu.Lock()
	candidates, err := w.candidates, w.err
	w.candidates = nil
	w.mu.Unlock()
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Backward(candidates) {
		// Opening a pipe would block.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		// A half-written file is noted again when the rest arrives.
		if frame, err := ReadPicture(path); err == nil {
			return frame, nil
		}
	}
	return nil, nil
}

func (w *watcher) follow() {
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if event.Name == w.folder && event.Has(fsnotify.Remove|fsnotify.Rename) {
				w.end(fmt.Errorf("%w: the folder %s is gone; create it again", ErrUnplugged, w.folder))
			} else if event.Has(fsnotify.Create|fsnotify.Write) && w.wants(event.Name) {
				w.note(event.Name)
			}
		case _, open := <-w.events.Errors:
			if !open {
				return
			}
			w.noteExisting() // events were lost
		}
	}
}

func (w *watcher) wants(path string) bool {
	if w.file != "" {
		// Where names ignore case, an event has the folder's spelling and not the user's.
		return strings.EqualFold(filepath.Base(path), filepath.Base(w.file))
	}
	return IsPictureName(path) && !strings.HasPrefix(filepath.Base(path), ".")
}

// IsPictureName reports whether [Watch] takes a path for a picture file's.
func IsPictureName(path string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(path)))
}

func (w *watcher) noteExisting() {
	if w.file != "" {
		w.note(w.file)
		return
	}
	entries, err := os.ReadDir(w.folder)
	if err != nil {
		w.end(fmt.Errorf("%w: %w", ErrUnplugged, err))
		return
	}
	var paths []string
	written := map[string]time.Time{}
	for _, entry := range entries {
		path := filepath.Join(w.folder, entry.Name())
		if !w.wants(path) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			paths, written[path] = append(paths, path), info.ModTime()
		}
	}
	// Entries come sorted by name, which settles equal times.
	slices.SortStableFunc(paths, func(a, b string) int { return written[a].Compare(written[b]) })
	w.note(paths...)
}

func (w *watcher) note(paths ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, path := range paths {
		if w.file != "" {
			path = w.file
		}
		w.candidates = append(slices.DeleteFunc(w.candidates, func(p string) bool { return p == path }), path)
		w.candidates = w.candidates[max(0, len(w.candidates)-maxCandidates):]
	}
	w.changed.ring()
}

func (w *watcher) end(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		w.err = err
	}
	w.changed.ring()
}
