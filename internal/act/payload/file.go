package payload

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// FileInfo is what an act says of a file. The bytes stay on the workstation.
type FileInfo struct {
	Name   string
	Size   int64
	SHA256 [32]byte
}

func (i FileInfo) String() string { return fmt.Sprintf("%x %d %s", i.SHA256, i.Size, i.Name) }

// MaxFileBytes is the most that one file field takes.
const MaxFileBytes = 16 << 30

// FileLimit is the size of the largest file that a file field takes.
func (f Field) FileLimit() int64 {
	if f.Max > 0 {
		return min(f.Max, MaxFileBytes)
	}
	return MaxFileBytes
}

// CheckFileName refuses a name that is not one plain element of a path.
func CheckFileName(name string) error {
	if name == "" || name == "." || name == ".." || len(name) > 255 || !utf8.ValidString(name) ||
		strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%s is not a plain file name: rename the file", Quote(name))
	}
	return nil
}

// IsFile reports whether arg gives a file for one of the form's file fields.
func (f Form) IsFile(arg Arg) bool {
	field, _ := f.Field(arg.Name)
	return field.Type == File && arg.Value != ""
}

// DescribeFile returns the size and hash of all that consume reads of from.
func DescribeFile(name string, from io.Reader, consume func(io.Reader) error) (*FileInfo, error) {
	hash, info := sha256.New(), &FileInfo{Name: name}
	err := consume(io.TeeReader(from, io.MultiWriter(hash, (*counter)(&info.Size))))
	hash.Sum(info.SHA256[:0])
	return info, err
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
