// Package storage says what the workstation's logic needs of a database and of a
// vault. Its subpackages provide both on a disk.
package storage

import "bytes"

// Documents holds JSON documents by key. Every write is durable when it returns.
type Documents interface {
	// Get and CompareAndSwap are as gate.Store describes them.
	Get(key string) ([]byte, error)
	CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error)
	// Load leaves value alone if there is no such document.
	Load(key string, value any) error
	Save(key string, value any) error
}

// CheckpointKey is the document that holds the signed end of the log.
const CheckpointKey = "log/checkpoint"

// Link is one stored receipt, with the log entry that it signs.
type Link struct {
	Sequence       int64
	Receipt, Entry []byte
}

// Request is a request that the workstation took on. Sequence is its receipt's, or 0 until it has one.
type Request struct {
	Key      string
	Detail   []byte
	Sequence int64
}

// SealedReply is a finished request as it is stored: its reply holds a program's output.
func SealedReply(sealer Sealer, key string, reply []byte) Request {
	return Request{Key: key, Detail: sealer.Seal("reply/"+key, reply)}
}

// Reply undoes SealedReply.
func (r Request) Reply(sealer Sealer) ([]byte, error) {
	if r.InTheClear() {
		return r.Detail, nil
	}
	return sealer.Unseal("reply/"+r.Key, r.Detail)
}

// InTheClear reports whether the detail is plain JSON, as a reply is until a database of format 1 is unlocked.
func (r Request) InTheClear() bool { return bytes.HasPrefix(r.Detail, []byte("{")) }

// Sealer encrypts stored bytes under the vault's key. A label names their place, such as
// "reply/KEY", so that they cannot be moved to another.
type Sealer interface {
	Seal(label string, plain []byte) []byte
	Unseal(label string, sealed []byte) ([]byte, error)
}

// Database holds a workstation's documents, its log and its requests.
type Database interface {
	Documents

	// Append adds a link and moves the checkpoint. If finished has a key, the
	// same write gives that request its detail and the link's number.
	Append(link Link, checkpoint []byte, finished Request) error
	// Links returns the links numbered first to last, oldest first.
	Links(first, last int64) ([]Link, error)

	// AddRequest fails if a request with that key is unfinished. A finished one is replaced.
	AddRequest(key string, detail []byte) error
	// Request returns nil if there is none with this key.
	Request(key string) (*Request, error)
	// UnfinishedRequests returns the requests that have no receipt.
	UnfinishedRequests() ([]Request, error)
}

// Vault holds named secrets, sealed when at rest. It is safe for concurrent use.
type Vault interface {
	Sealer

	// Get returns a secret, which the caller must not change.
	Get(name string) ([]byte, bool)
	// Set stores a secret durably. A nil value removes it.
	Set(name string, value []byte) error
	// Names lists the secrets under a prefix, sorted and without it.
	Names(prefix string) []string
	// Check returns nil for the passphrase or the recovery key.
	Check(secret string) error
	SetPassphrase(passphrase string) error
}
