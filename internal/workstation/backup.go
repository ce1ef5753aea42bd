package workstation

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
)

// Backup writes keys, secrets, delegates, routes and history as one sealed file.
func (w *Workstation) Backup(to io.Writer, passphrase string) error {
	return Backup(w.config.Dir, to, passphrase)
}

// Backup reads a state folder, whether or not an app has it open.
func Backup(dir string, to io.Writer, passphrase string) error {
	keys, err := vault.Open(filepath.Join(dir, statedir.Keys), passphrase)
	if errors.Is(err, os.ErrNotExist) {
		return ErrNotSetUp
	} else if err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, "backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	db, err := sqlstore.OpenToRead(filepath.Join(dir, statedir.Database))
	if err != nil {
		return err
	}
	if err := errors.Join(db.CopyTo(filepath.Join(staging, statedir.Database)), db.Close()); err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(staging, RoutesFolder), os.DirFS(filepath.Join(dir, RoutesFolder))); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	sealed, err := keys.Archive(to)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(sealed)
	if err := archive.AddFS(os.DirFS(staging)); err != nil {
		return err
	}
	return errors.Join(archive.Close(), sealed.Close())
}

// Restore puts a backup in place of a workstation that is locked or not set up, and unlocks it.
func (w *Workstation) Restore(from io.Reader, secret string) error {
	staging, err := unpack(w.config.Dir, from, secret)
	defer os.RemoveAll(staging)
	if err != nil {
		return err
	}
	w.unsealing.Lock()
	err = w.loop.Do(func() (err error) {
		if w.keys != nil || w.closed {
			return errors.New("lock the workstation before restoring a backup")
		}
		if err = install(w.folder, staging); err == nil {
			w.folder.DB, err = sqlstore.Open(w.folder.File(statedir.Database))
		}
		if err != nil {
			return err
		}
		w.settings, w.last, w.screen = settings{}, nil, screen{}
		return w.loadSettings()
	})
	w.unsealing.Unlock()
	if err != nil {
		return err
	}
	return w.Unlock(secret)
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
	staging, err := unpack(dir, from, secret)
	defer os.RemoveAll(staging)
	if err != nil {
		return err
	}
	return install(folder, staging)
}

func install(folder *statedir.Folder, staging string) error {
	if err := folder.SetAside(RoutesFolder, gateMarker); err != nil {
		return err
	}
	for _, name := range []string{RoutesFolder, statedir.Database, statedir.Keys} {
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
	if staging, err = os.MkdirTemp(dir, "restore-"); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(staging)
	if err != nil {
		return staging, err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(RoutesFolder, 0o700), extract(root, contents)); err != nil {
		return staging, fmt.Errorf("the backup is damaged or cut short: %w", err)
	}
	keys, err := root.OpenFile(statedir.Keys, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return staging, err
	}
	_, err = keys.Write(keyFile)
	return staging, errors.Join(err, keys.Sync(), keys.Close(), markRestored(filepath.Join(staging, statedir.Database)))
}

func extract(root *os.Root, contents io.Reader) error {
	for archive := tar.NewReader(contents); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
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
			var file *os.File
			if file, err = root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode()&0o700); err == nil {
				_, err = io.Copy(file, archive)
				err = errors.Join(err, file.Sync(), file.Close())
			}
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
	var restored settings
	if err = db.Load(settingsKey, &restored); err == nil {
		restored.Restored = true
		err = db.Save(settingsKey, restored)
	}
	return errors.Join(err, db.Close())
}
