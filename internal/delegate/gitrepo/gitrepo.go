// Package gitrepo is the delegate's side of signing and pushing. It runs the
// delegate's own git, to hand the gate just the objects that the gate asks for.
package gitrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
)

// Repository is the one that this process runs in. Use it from one goroutine at a time, and close it.
type Repository struct {
	env             []string
	infos, contents *catFile
}

// Open never fails: outside a repository, every object is missing.
func Open() *Repository {
	// The gate checks hashes, so it needs the objects themselves and not their replacements.
	r := &Repository{env: append(os.Environ(), "GIT_NO_REPLACE_OBJECTS=1")}
	if store := jujutsuStore(); store != "" && os.Getenv("GIT_DIR") == "" {
		r.env = append(r.env, "GIT_DIR="+store)
	}
	r.infos, r.contents = r.startCatFile("--batch-check"), r.startCatFile("--batch")
	return r
}

// jujutsuStore returns the git folder of a jj workspace that git would not find by itself, or "".
func jujutsuStore() string {
	pointedTo := func(file string) (string, error) {
		target, err := os.ReadFile(file)
		if path := string(target); !filepath.IsAbs(path) {
			return filepath.Join(filepath.Dir(file), path), err
		}
		return string(target), err
	}
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return ""
		}
		repo := filepath.Join(dir, ".jj", "repo")
		if shared, err := pointedTo(repo); err == nil { // a further workspace has a file in its place
			repo = shared
		}
		if store, err := pointedTo(filepath.Join(repo, "store", "git_target")); err == nil {
			return store
		}
	}
	return ""
}

// Close ends git's processes.
func (r *Repository) Close() {
	r.infos.close()
	r.contents.close()
}

func (r *Repository) command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Env = r.env
	return cmd
}

// git runs one command, and returns its output without the last line break.
func (r *Repository) git(input io.Reader, args ...string) (string, error) {
	cmd := r.command(args...)
	cmd.Stdin = input
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], cmp.Or(string(bytes.TrimSpace(exit.Stderr)), exit.String()))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// catFile is a running `git cat-file`. If that could not start, it has no answers.
type catFile struct {
	in    io.Writer
	out   *bufio.Reader
	close func()
}

func (r *Repository) startCatFile(mode string) *catFile {
	cmd := r.command("cat-file", mode)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if inErr != nil || outErr != nil || cmd.Start() != nil {
		return &catFile{io.Discard, bufio.NewReader(strings.NewReader("")), func() {}}
	}
	return &catFile{in, bufio.NewReaderSize(out, 64<<10), func() {
		in.Close()
		out.Close()
		_ = cmd.Wait()
	}}
}

// ask writes in the background, since git stops reading while its answers are not read.
func (c *catFile) ask(names []string) {
	if len(names) > 0 {
		go func() { _, _ = io.WriteString(c.in, strings.Join(names, "\n")+"\n") }()
	}
}

func (c *catFile) next() gitobject.Info {
	var hash string
	var object gitobject.Info
	line, _ := c.out.ReadString('\n')
	_, err := fmt.Sscan(line, &hash, &object.Kind, &object.Size)
	if err == nil {
		object.ID, err = gitobject.ParseID(hash)
	}
	if err != nil {
		return gitobject.Info{Kind: gitobject.Missing}
	}
	return object
}

func (c *catFile) copyNext(to io.Writer, expected gitobject.Info) error {
	if c.next() != expected {
		return fmt.Errorf("git cannot read the object %s", expected.ID.Short())
	}
	if _, err := io.CopyN(to, c.out, expected.Size); err != nil {
		return err
	}
	_, err := c.out.Discard(len("\n"))
	return err
}

// Resolve returns the object that a name such as HEAD stands for.
func (r *Repository) Resolve(name string) (gitobject.ID, error) {
	r.infos.ask([]string{name})
	object := r.infos.next()
	if object.Kind == gitobject.Missing {
		return "", fmt.Errorf("git knows no object %q", name)
	}
	return object.ID, nil
}

// Descends reports whether a commit is ancestor, or descends from it.
func (r *Repository) Descends(commit, ancestor string) bool {
	_, err := r.git(nil, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// Answer answers the gate's question for objects. It is a client.Request's Attach.
func (r *Repository) Answer(question []byte, answer io.Writer) error {
	want, err := gitobject.ParseWant(question)
	if err != nil {
		return err
	}
	return r.supply(want, answer)
}

func (r *Repository) supply(want gitobject.Want, answer io.Writer) error {
	var names, carried []string
	for _, id := range want.IDs {
		names = append(names, id.String())
	}
	r.infos.ask(names)
	objects := make([]gitobject.Info, len(names))
	for i, id := range want.IDs {
		objects[i] = r.infos.next()
		if objects[i].ID != id { // in a SHA-256 repository, git takes a SHA-1 for an abbreviation
			objects[i] = gitobject.Info{Kind: gitobject.Missing}
		}
	}
	for _, object := range want.Answered(objects) {
		if want.Carries(object) {
			carried = append(carried, object.ID.String())
		}
	}
	r.contents.ask(carried)
	return want.WriteAnswer(answer, objects, func(object gitobject.Info) error {
		return r.contents.copyNext(answer, object)
	})
}
