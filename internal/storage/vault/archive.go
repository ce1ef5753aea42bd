package vault

import (
	"bufio"
	"errors"
	"io"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
)

// An archive is the key file on one line, and then an age file for its master
// key. So the passphrase of that day, or the recovery key, opens it anywhere.

const maxKeyFileBytes = 16 << 20

// Archive starts an archive. Close what it returns to finish.
func (v *Vault) Archive(to io.Writer) (io.WriteCloser, error) {
	v.mu.Lock()
	keyFile, err := json.Marshal(v.file)
	v.mu.Unlock()
	if err == nil {
		_, err = to.Write(append(keyFile, '\n'))
	}
	if err != nil {
		return nil, err
	}
	return age.Encrypt(to, v.master.Recipient())
}

// OpenArchive returns an archive's key file and its contents, which are authentic only once read to their end.
func OpenArchive(from io.Reader, secret string) (keyFile []byte, contents io.Reader, err error) {
	in := bufio.NewReaderSize(from, maxKeyFileBytes)
	line, err := in.ReadSlice('\n')
	if err != nil || json.Unmarshal(line, new(file)) != nil {
		return nil, nil, errors.New("this is not a Pulse QR backup")
	}
	keyFile = append(keyFile, line...)
	v, err := parse("in the backup", keyFile, secret)
	if err != nil {
		return nil, nil, err
	}
	contents, err = age.Decrypt(in, v.master)
	return keyFile, contents, err
}
