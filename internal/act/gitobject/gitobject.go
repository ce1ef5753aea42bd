// Package gitobject reads and writes git's objects, for the gate and a delegate alike.
//
// It refuses whatever two programs could read in two ways, such as a commit with two
// trees or a tree with one name twice, since the owner would then see only one of them.
package gitobject

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"

	"github.com/pjbgf/sha1cd"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// ID is an object's hash, as raw bytes. The empty ID stands for no object.
type ID string

// ParseID reads a whole hash in hexadecimal.
func ParseID(text string) (ID, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || Format(len(raw)) != SHA1 && Format(len(raw)) != SHA256 {
		return "", fmt.Errorf("%s is not the hash of a git object", payload.Quote(text))
	}
	return ID(raw), nil
}

// IDPattern matches what [ID.String] writes.
const IDPattern = `[0-9a-f]{40}(?:[0-9a-f]{24})?`

func (id ID) String() string { return hex.EncodeToString([]byte(id)) }

// Short is enough of the hash for a person to find the object by.
func (id ID) Short() string { return id[:min(len(id), 6)].String() }

// Format is that of the repository which the ID is from.
func (id ID) Format() Format { return Format(len(id)) }

// Format is a repository's hash function, by the size of its hashes.
type Format int

// The formats.
const (
	SHA1   Format = sha1cd.Size
	SHA256 Format = sha256.Size
)

// String is git's name for the format.
func (f Format) String() string {
	if f == SHA256 {
		return "sha256"
	}
	return "sha1"
}

// Zero is how git's protocol writes "no object".
func (f Format) Zero() ID { return ID(make([]byte, f)) }

// Like git's own, this SHA-1 gives another hash for either half of a crafted collision.
func (f Format) newHash() hash.Hash {
	if f == SHA256 {
		return sha256.New()
	}
	return sha1cd.New()
}

func (f Format) objectHash(kind Kind, size int64) hash.Hash {
	sum := f.newHash()
	fmt.Fprintf(sum, "%s %d\x00", kind, size)
	return sum
}

// Sum returns the ID that an object has.
func (f Format) Sum(kind Kind, data string) ID {
	sum := f.objectHash(kind, int64(len(data)))
	sum.Write([]byte(data))
	return ID(sum.Sum(nil))
}

// Kind is an object's type.
type Kind string

// The kinds.
const (
	CommitKind Kind = "commit"
	TreeKind   Kind = "tree"
	BlobKind   Kind = "blob"
	TagKind    Kind = "tag"
)

// packTypes numbers the kinds as a pack does.
var packTypes = map[Kind]byte{CommitKind: 1, TreeKind: 2, BlobKind: 3, TagKind: 4}
