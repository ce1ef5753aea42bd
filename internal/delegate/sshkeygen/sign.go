package sshkeygen

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Sign has each file signed into FILE.sig. With no file or "-", it signs standard input to standard output.
func (c Call) Sign(std Streams, sign func(object []byte) (signature []byte, err error)) error {
	if c.Quiet {
		std.Err = io.Discard
	}
	if err := c.check(std.Err); err != nil {
		return err
	}
	if len(c.Files) == 0 || c.Files[0] == "-" {
		object, err := ReadObject(std.In, "standard input")
		if err != nil {
			return err
		}
		signature, err := sign(object)
		if err != nil {
			return err
		}
		_, err = std.Out.Write(signature)
		return err
	}
	// Read them all first, so that the owner is not asked for half of a job that cannot finish.
	var objects [][]byte
	for _, path := range c.Files {
		object, err := readObjectFile(path)
		if err != nil {
			return err
		}
		objects = append(objects, object)
	}
	for i, path := range c.Files {
		signature, err := sign(objects[i])
		if err != nil {
			return err
		}
		if err := os.WriteFile(path+".sig", signature, 0o666); err != nil {
			return err
		}
		fmt.Fprintf(std.Err, "Wrote %s.sig\n", payload.EscapeMessage(path))
	}
	return nil
}

func (c Call) check(notes io.Writer) error {
	switch {
	case c.Namespace == "":
		return errors.New("signing needs the namespace, -n git, before any file")
	case c.Namespace != "git":
		return errors.New("only the namespace git is signed this way; " +
			"sign a file with: pulse-qr-agent request sign-file file=PATH")
	case len(c.Files) > 1 && slices.Contains(c.Files, "-"):
		return errors.New("name either files or - for standard input, not both")
	}
	for _, setting := range c.Settings {
		switch strings.ToLower(setting) {
		case "hashalg=sha256":
		case "hashalg=sha512":
			fmt.Fprintln(notes, "The gate hashes with SHA-256. The signature says so, and verifies all the same.")
		default:
			return fmt.Errorf("-O %s does not apply to signing", payload.Quote(setting))
		}
	}
	return nil
}

func readObjectFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadObject(file, path)
}

var gitObject = regexp.MustCompile(`^(tree|object|certificate version) `)

// ReadObject reads the text that git wants signed. It refuses anything else here, since
// the gate logs what it is sent, and a slip on the command line could name a private key.
func ReadObject(from io.Reader, name string) ([]byte, error) {
	object, err := io.ReadAll(io.LimitReader(from, payload.MaxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case !gitObject.Match(object):
		return nil, fmt.Errorf("%s is not a git commit, tag or push certificate, so it was not sent to the gate", name)
	case len(object) > payload.MaxBytes:
		return nil, fmt.Errorf("%s is over the limit of %d KiB", name, payload.MaxBytes>>10)
	}
	return object, nil
}
