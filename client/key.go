package client

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// DefaultKeyPath is $PULSE_QR_KEY, or else a file in the user's config folder.
// It is empty for a user with neither.
func DefaultKeyPath() string {
	if path := os.Getenv("PULSE_QR_KEY"); path != "" {
		return path
	}
	if folder := wire.UserFolder(); folder != "" {
		return filepath.Join(folder, "delegate.key")
	}
	return ""
}

// LoadKey reads a delegate's key: an Ed25519 key in OpenSSH's format, without a
// passphrase. It grants only the right to ask.
func LoadKey(path string) (pulse.Key, error) {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return pulse.Key{}, errors.New("this user has no home folder: name the delegate's key in PULSE_QR_KEY")
	case errors.Is(err, fs.ErrNotExist):
		return pulse.Key{}, fmt.Errorf("no delegate key (%w): "+
			"make one with `pulse-qr-agent key`, and have the operator add it", err)
	case err != nil:
		return pulse.Key{}, err
	case !info.Mode().IsRegular() || info.Size() > 16<<10:
		return pulse.Key{}, fmt.Errorf("%s is not a key file", path)
	case info.Mode()&0o077 != 0 && runtime.GOOS != "windows":
		return pulse.Key{}, fmt.Errorf("other users can use the delegate key: run chmod 600 %s", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return pulse.Key{}, err
	}
	parsed, _ := ssh.ParseRawPrivateKey(text)
	private, ok := parsed.(*ed25519.PrivateKey)
	if !ok {
		return pulse.Key{}, fmt.Errorf("%s is not an Ed25519 private key without a passphrase: "+
			"make one with `pulse-qr-agent key`", path)
	}
	return pulse.KeyFromSeed([32]byte(private.Seed())), nil
}

// CreateKey makes a key file that only its user can read. If there is one at
// path already, it returns that key instead.
func CreateKey(path string) (pulse.Key, error) {
	if key, err := LoadKey(path); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	_, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return pulse.Key{}, err
	}
	block, err := ssh.MarshalPrivateKey(private, "pulse-qr delegate")
	if err != nil {
		return pulse.Key{}, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return pulse.Key{}, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return pulse.Key{}, err
	}
	if err := errors.Join(pem.Encode(file, block), file.Sync(), file.Close()); err != nil {
		os.Remove(path)
		return pulse.Key{}, err
	}
	return LoadKey(path)
}
