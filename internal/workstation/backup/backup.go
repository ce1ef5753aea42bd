// Package backup writes a workstation's state folder as one sealed file, and puts it back.
package backup

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/workstation/integrity"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/settings"
)

// OpenKeys opens a folder's vault, whether or not an app has the folder open.
func OpenKeys(dir, passphrase string) (*vault.Vault, error) {
	keys, err := vault.Open(filepath.Join(dir, statedir.Keys), passphrase)
	if errors.Is(err, os.ErrNotExist) {
		return nil, settings.ErrNotSetUp
	}
	return keys, err
}

// Write saves keys, secrets, delegates, routes and history, once it has found them whole. It writes
// nothing in the folder, so it works on a full or read-only disk, and beside a running app.
func Write(dir string, to io.Writer, passphrase string) error {
	keys, err := OpenKeys(dir, passphrase)
	if err != nil {
		return err
	}
	db, err := integrity.CheckFolder(dir, keys)
	if err != nil {
		return fmt.Errorf("no backup was made: %w", err)
	}
	defer db.Close()
	sealed, err := keys.Archive(to)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(sealed)
	if err := addDatabase(archive, db.DB); err != nil {
		return err
	}
	if err := addRoutes(archive, os.DirFS(filepath.Join(dir, route.Folder))); err != nil {
		return err
	}
	return errors.Join(archive.Close(), sealed.Close())
}

func addDatabase(archive *tar.Writer, db *sqlstore.DB) error {
	size, err := db.Size()
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: statedir.Database, Mode: 0o600, Size: size}); err != nil {
		return err
	}
	_, err = db.WriteTo(archive)
	return err
}

func addRoutes(archive *tar.Writer, routes fs.FS) error {
	return fs.WalkDir(routes, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "." && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		header := &tar.Header{Name: path.Join(route.Folder, name), Typeflag: tar.TypeDir, Mode: 0o700}
		switch entry.Type() {
		case fs.ModeDir:
		case fs.ModeSymlink:
			header.Typeflag = tar.TypeSymlink
			header.Linkname, err = fs.ReadLink(routes, name)
		case 0:
			return addFile(archive, routes, name)
		default:
			err = fmt.Errorf("%s is not a file, a folder or a link, so it cannot be backed up", header.Name)
		}
		if err != nil {
			return err
		}
		return archive.WriteHeader(header)
	})
}

func addFile(archive *tar.Writer, routes fs.FS, name string) error {
	file, err := routes.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	mode := int64(info.Mode().Perm() | 0o600)
	header := &tar.Header{Name: path.Join(route.Folder, name), Mode: mode, Size: info.Size()}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(archive, file)
	return err
}

// Restore puts a backup in a state folder that no app has open, however damaged.
// What was there is set aside, not deleted. A backup cannot know of later
// spending, revokes or a lost phone, so its first unlock ends every ticket and unpairs.
func Restore(dir string, from io.Reader, secret string) error {
	folder, err := statedir.Lock(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return RestoreInto(folder, from, secret)
}

// RestoreInto is Restore for a folder that the caller holds. It leaves the folder
// untouched unless the whole backup could be read, and otherwise its database closed.
func RestoreInto(folder *statedir.Folder, from io.Reader, secret string) error {
	staging, err := unpack(folder.Path, from, secret)
	defer os.RemoveAll(staging)
	if err != nil {
		return err
	}
	if err := folder.SetAside(route.Folder, statedir.GateMarker); err != nil {
		return err
	}
	for _, name := range []string{route.Folder, statedir.Database, statedir.Keys} {
		if err := os.Rename(filepath.Join(staging, name), folder.File(name)); err != nil {
			return err
		}
	}
	return nil
}

func unpack(dir string, from io.Reader, secret string) (staging string, err error) {
	keyFile, contents, err := vault.OpenArchive(from, secret)
	if err != nil {
		return "", err
	}
	staging, err = os.MkdirTemp(dir, "restore-")
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(staging)
	if err != nil {
		return staging, err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(route.Folder, 0o700), extract(root, contents)); err != nil {
		return staging, fmt.Errorf("the backup is damaged or cut short: %w", err)
	}
	if err := writeNew(root, statedir.Keys, 0o600, bytes.NewReader(keyFile)); err != nil {
		return staging, err
	}
	return staging, markRestored(filepath.Join(staging, statedir.Database))
}

func writeNew(root *os.Root, name string, mode fs.FileMode, contents io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, contents)
	return errors.Join(err, file.Sync(), file.Close())
}

func extract(root *os.Root, contents io.Reader) error {
	for archive := tar.NewReader(contents); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// The seal is checked only at the very end of the stream.
			_, err := io.Copy(io.Discard, contents)
			return err
		} else if err != nil {
			return err
		}
		name := path.Clean(header.Name)
		switch header.Typeflag {
		case tar.TypeDir:
			err = root.MkdirAll(name, 0o700)
		case tar.TypeSymlink:
			err = root.Symlink(header.Linkname, name)
		default:
			err = writeNew(root, name, header.FileInfo().Mode()&0o700, archive)
		}
		if err != nil {
			return err
		}
	}
}

func markRestored(database string) error {
	db, err := sqlstore.Open(database)
	if err != nil {
		return err
	}
	restored, err := settings.Open(db)
	if err == nil {
		err = restored.Change(func(s *settings.Settings) { s.JustRestored = true })
	}
	return errors.Join(err, db.Close())
}
