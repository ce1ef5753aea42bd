package route

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// Spool is a private folder for the gate's copies of delegates' files.
type Spool struct{ dir string }

// OpenSpool makes dir, and removes what an earlier run left in it. The folder
// must be the spool's alone, and on a disk rather than in memory.
func OpenSpool(dir string) (*Spool, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	return &Spool{dir}, os.MkdirAll(dir, 0o700)
}

// Files are the staged copies for one act. The zero value is none.
type Files struct{ byField map[string][]stagedFile }

type stagedFile struct {
	payload.FileInfo
	dir string
}

func (s stagedFile) path() string { return filepath.Join(s.dir, s.Name) }

// Stage copies from into files in constant memory, and returns the argument
// that stands for the copy in [payload.Form.Compose].
func (s *Spool) Stage(files *Files, field payload.Field, name string, from io.Reader) (payload.Arg, error) {
	if _, twice := files.byField[field.Name]; twice && !field.Multiple {
		return payload.Arg{}, fmt.Errorf("%s is given twice", field.Name)
	}
	if err := payload.CheckFileName(name); err != nil {
		return payload.Arg{}, err
	}
	dir, err := os.MkdirTemp(s.dir, "")
	if err != nil {
		return payload.Arg{}, err
	}
	staged := stagedFile{payload.FileInfo{Name: name}, dir}
	if err := staged.fill(from, field.FileLimit()); err != nil {
		os.RemoveAll(dir)
		return payload.Arg{}, fmt.Errorf("copying %s: %w", payload.Quote(name), err)
	}
	if files.byField == nil {
		files.byField = map[string][]stagedFile{}
	}
	files.byField[field.Name] = append(files.byField[field.Name], staged)
	return payload.Arg{Name: field.Name, File: &staged.FileInfo}, nil
}

func (s *stagedFile) fill(from io.Reader, limit int64) error {
	// A root also refuses the names that Windows keeps for devices.
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := root.OpenFile(s.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o400)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := payload.DescribeFile(s.Name, io.LimitReader(from, limit+1), func(from io.Reader) error {
		for {
			if err := checkRoom(s.dir); err != nil {
				return err
			}
			// Hiding the file's ReadFrom makes the copy use this larger buffer.
			n, err := io.CopyBuffer(struct{ io.Writer }{file}, io.LimitReader(from, roomStep), make([]byte, 256<<10))
			if err != nil || n < roomStep {
				return err
			}
		}
	})
	if err != nil {
		return err
	}
	s.FileInfo = *info
	if s.Size > limit {
		return fmt.Errorf("the route takes at most %d bytes", limit)
	}
	return file.Close()
}

// roomStep is how much may be written between two calls of checkRoom.
const roomStep = 16 << 20

// checkRoom is for the journal, which is on the spool's disk too and must never find it full.
func checkRoom(dir string) error {
	const reserve = 256 << 20
	if free, err := freeBytes(dir); err != nil || free < reserve {
		return errors.Join(errors.New("the gate's disk is nearly full: the operator must make room"), err)
	}
	return nil
}

// Scratch is a file in the spool that a kind fills for one act. Closing it removes it.
type Scratch struct {
	file      *os.File
	unchecked int
}

// NewScratch makes an empty file.
func (s *Spool) NewScratch() (*Scratch, error) {
	if s == nil {
		return nil, errors.New("this workstation has no disk to keep a file on")
	}
	file, err := os.CreateTemp(s.dir, "")
	return &Scratch{file: file, unchecked: roomStep}, err
}

// Name is the file's path.
func (s *Scratch) Name() string { return s.file.Name() }

func (s *Scratch) Write(p []byte) (int, error) {
	s.unchecked += len(p)
	if s.unchecked > roomStep {
		if err := checkRoom(filepath.Dir(s.Name())); err != nil {
			return 0, err
		}
		s.unchecked = 0
	}
	return s.file.Write(p)
}

// Close removes the file.
func (s *Scratch) Close() error { return errors.Join(s.file.Close(), os.Remove(s.Name())) }

// Paths returns where the copies for a field are, in the order of its [payload.Value.Files].
func (f Files) Paths(field string) (paths []string) {
	for _, staged := range f.byField[field] {
		paths = append(paths, staged.path())
	}
	return paths
}

// Path is Paths for a field that takes one file. It returns "" if there is none.
func (f Files) Path(field string) string {
	if paths := f.Paths(field); len(paths) == 1 {
		return paths[0]
	}
	return ""
}

// Close removes the copies. It may be called more than once.
func (f Files) Close() {
	for _, staged := range f.all() {
		os.RemoveAll(staged.dir)
	}
}

func (f Files) all() []stagedFile { return slices.Concat(slices.Collect(maps.Values(f.byField))...) }

// intact reads every copy again, and reports whether it still has its hash.
func (f Files) intact() bool {
	return !slices.ContainsFunc(f.all(), func(staged stagedFile) bool {
		sum, err := hashAnew(staged.path())
		return err != nil || sum != staged.SHA256
	})
}

// match checks that each file the owner approved is one the gate holds.
func (f Files) match(act payload.Act) error {
	for _, v := range act.Values {
		same := func(approved payload.FileInfo, staged stagedFile) bool { return approved == staged.FileInfo }
		if !slices.EqualFunc(v.Files, f.byField[v.Field.Name], same) {
			return fmt.Errorf("the gate holds no copy of the file approved as %s: ask again", v.Field.Name)
		}
	}
	return nil
}
