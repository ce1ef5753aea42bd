package camera

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// dot is a PNG of one pixel.
func dot(t testing.TB, shade byte) []byte {
	return asPNG(t, &image.Gray{Pix: []byte{shade}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)})
}

func write(t testing.TB, path string, data []byte) {
	t.Helper()
	must(t, os.WriteFile(path, data, 0o600))
}

func watch(t testing.TB, path string) Source {
	t.Helper()
	source, err := Watch(path)
	must(t, err)
	t.Cleanup(func() { source.Close() })
	return source
}

func next(t testing.TB, source Source, patience time.Duration) (*image.Gray, error) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return source.Next(ctx)
}

// awaitDot allows for a picture coming twice, as writing one makes several events.
func awaitDot(t testing.TB, source Source, shade byte) {
	t.Helper()
	for {
		frame, err := next(t, source, time.Minute)
		must(t, err)
		if frame.Pix[0] == shade {
			return
		}
	}
}

func expectNothing(t *testing.T, source Source) {
	t.Helper()
	if frame, err := next(t, source, 50*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, %v; want to go on waiting", frame, err)
	}
}

func TestWatchFollowsAFileHoweverItIsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "screen.png")
	source := watch(t, path)
	write(t, path+".other.png", dot(t, 9))
	write(t, path, dot(t, 1)[:40])
	expectNothing(t, source)

	write(t, path, dot(t, 1))
	awaitDot(t, source, 1)
	write(t, path+".new", dot(t, 2))
	must(t, os.Rename(path+".new", path))
	awaitDot(t, source, 2)
	must(t, os.Remove(path))
	write(t, path, dot(t, 3))
	awaitDot(t, source, 3)
}

func TestWatchStartsWithAFoldersNewestWholePicture(t *testing.T) {
	folder := t.TempDir()
	files := []struct {
		name string
		data []byte
	}{
		{"z.png", dot(t, 1)}, {"NEWEST.PNG", dot(t, 2)}, {"half.png", dot(t, 3)[:40]},
		{"notes.jpg", []byte("text")}, {".hidden.png", dot(t, 4)}, {"next.png.part", dot(t, 5)},
	}
	for i, file := range files {
		path := filepath.Join(folder, file.name)
		write(t, path, file.data)
		must(t, os.Chtimes(path, time.Time{}, time.Unix(int64(1000+i), 0)))
	}
	must(t, os.Mkdir(filepath.Join(folder, "folder.png"), 0o700))

	source := watch(t, folder)
	frame, err := next(t, source, time.Minute)
	must(t, err)
	if frame.Pix[0] != 2 {
		t.Fatalf("began with picture %d", frame.Pix[0])
	}
	expectNothing(t, source)

	for i := range 3 * maxCandidates {
		write(t, filepath.Join(folder, fmt.Sprint(i, ".png")), dot(t, byte(100+i)))
	}
	awaitDot(t, source, 100+3*maxCandidates-1)
}

func TestWatchEnds(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "frames")
	for _, path := range []string{folder, filepath.Join(folder, "screen.png")} {
		if _, err := Watch(path); !errors.Is(err, ErrMissing) {
			t.Errorf("Watch(%s): %v", path, err)
		}
	}

	must(t, os.Mkdir(folder, 0o700))
	closed := watch(t, folder)
	go closed.Close()
	if _, err := next(t, closed, time.Minute); !errors.Is(err, errClosed) {
		t.Errorf("after Close: %v", err)
	}
	removed := watch(t, folder)
	must(t, os.Remove(folder))
	if _, err := next(t, removed, time.Minute); !errors.Is(err, ErrUnplugged) {
		t.Errorf("after its folder went: %v", err)
	}
}

// BenchmarkWatch times a one-pixel picture from the start of its write to Next.
func BenchmarkWatch(b *testing.B) {
	path := filepath.Join(b.TempDir(), "screen.png")
	source := watch(b, path)
	dots := [][]byte{dot(b, 0), dot(b, 1)}
	for shade := byte(0); b.Loop(); shade ^= 1 {
		write(b, path, dots[shade])
		awaitDot(b, source, shade)
	}
}
