// Package gitview makes what an owner reads of git commits: their messages, files and changes.
//
// It has no repository. It asks the delegate for each object that it needs, by hash, and
// believes only bytes that have that hash. So no attribute, setting, replacement or graft
// of the delegate's has any say. What it does not get, it names as not shown.
package gitview

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// Limits on what one act may make the gate hold or do, in bytes.
const (
	maxCommitBytes = 1 << 20
	maxTreeBytes   = 16 << 20
	maxBlobBytes   = 8 << 20 // a larger file is not shown
	maxAnswerBytes = 8 << 20
	maxCacheBytes  = 32 << 20
	maxReadBytes   = 1 << 30
)

// ErrNotSupplied means that the delegate did not send an object.
var ErrNotSupplied = errors.New("the delegate did not supply it")

func tooLarge(what string) error {
	return fmt.Errorf("the git objects are refused, as %s; split the work into smaller acts", what)
}

// Store fetches the objects of one act. Use it from one goroutine.
type Store struct {
	ctx      context.Context
	delegate route.Attachment // nil if it supplies nothing

	cache      map[gitobject.ID]object
	cacheBytes int
	readBytes  int64
	treeWork   treeWork
}

type object struct {
	gitobject.Info
	data  string
	whole bool // data is here, and has the object's hash
}

// WithPatience bounds how long a delegate may take over the objects of one act.
func WithPatience(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("reading the git objects took over %s", limit))
}

// NewStore returns a store that fails once ctx ends.
func NewStore(ctx context.Context, delegate route.Attachment) *Store {
	return &Store{ctx: ctx, delegate: delegate, cache: map[gitobject.ID]object{}}
}

// settled reports whether asking for the object again, within limit, would bring nothing new.
func (s *Store) settled(id gitobject.ID, limit int64) bool {
	known, ok := s.cache[id]
	return ok && (known.whole || known.Kind == gitobject.Missing || known.Size > limit)
}

// get returns an object, with its data if it has up to limit bytes. If it has to ask, it also
// asks for as many as fit in one answer of those that will be needed next.
func (s *Store) get(id gitobject.ID, limit int64, next ...gitobject.ID) (object, error) {
	if s.ctx.Err() != nil {
		return object{}, context.Cause(s.ctx)
	}
	if s.settled(id, limit) {
		return s.cache[id], nil
	}
	if s.cacheBytes > maxCacheBytes {
		s.cache, s.cacheBytes = map[gitobject.ID]object{}, 0
	}
	want := gitobject.Want{IDs: []gitobject.ID{id}, Each: limit, Total: maxAnswerBytes}
	named := map[gitobject.ID]bool{id: true}
	for _, other := range next[:min(len(next), gitobject.MaxWanted-1)] {
		if !named[other] && !s.settled(other, limit) {
			want.IDs, named[other] = append(want.IDs, other), true
		}
	}
	err := s.ask(want, s.keep)
	return s.cache[id], err
}

func (s *Store) ask(want gitobject.Want, take func(gitobject.Info, io.Reader) error) error {
	if s.delegate == nil {
		return want.ReadAnswer(strings.NewReader(strings.Repeat("missing 0\n", len(want.IDs))), take)
	}
	return s.delegate(s.ctx, want.Encode(), func(answer io.Reader) error { return want.ReadAnswer(answer, take) })
}

func (s *Store) keep(info gitobject.Info, data io.Reader) error {
	const overhead = 128
	var text strings.Builder
	if data != nil {
		s.readBytes += info.Size
		if s.readBytes > maxReadBytes {
			return tooLarge("showing them takes over 1 GiB")
		}
		text.Grow(int(info.Size))
		if _, err := io.CopyBuffer(&text, data, make([]byte, min(info.Size+1, 32<<10))); err != nil {
			return err
		}
	}
	s.cache[info.ID] = object{info, text.String(), data != nil}
	s.cacheBytes += text.Len() + overhead
	return nil
}

// text returns an object that is needed whole.
func (s *Store) text(id gitobject.ID, kind gitobject.Kind, limit int64, next ...gitobject.ID) (string, error) {
	if kind == gitobject.TreeKind && (id == "" || id == emptyTrees[id.Format()]) {
		return "", nil
	}
	found, err := s.get(id, limit, next...)
	switch {
	case err != nil:
		return "", err
	case found.Kind == gitobject.Missing:
		return "", fmt.Errorf("the %s %s is needed, and %w", kind, id.Short(), ErrNotSupplied)
	case found.Kind != kind:
		return "", wrongKind(found.Info, kind)
	case !found.whole || found.Size > limit:
		return "", tooLarge(fmt.Sprintf("the %s %s has over %d MiB", kind, id.Short(), limit>>20))
	}
	return found.data, nil
}

var emptyTrees = map[gitobject.Format]gitobject.ID{
	gitobject.SHA1:   gitobject.SHA1.Sum(gitobject.TreeKind, ""),
	gitobject.SHA256: gitobject.SHA256.Sum(gitobject.TreeKind, ""),
}

func wrongKind(found gitobject.Info, wanted gitobject.Kind) error {
	return fmt.Errorf("the git object %s is a %s, where a %s belongs", found.ID.Short(), found.Kind, wanted)
}

func malformed(kind gitobject.Kind, id gitobject.ID, err error) error {
	return fmt.Errorf("the %s %s is malformed: %w", kind, id.Short(), err)
}

// Commit is a commit with its hash, which is empty if it is yet to be signed.
type Commit struct {
	gitobject.Commit
	ID gitobject.ID
}

// Commit fetches a commit, and with it those that will be needed next.
func (s *Store) Commit(id gitobject.ID, next ...gitobject.ID) (Commit, error) {
	text, err := s.text(id, gitobject.CommitKind, maxCommitBytes, next...)
	if err != nil {
		return Commit{}, err
	}
	parsed, err := gitobject.ParseCommit(text)
	if err == nil && parsed.Tree.Format() != id.Format() {
		err = errors.New("its tree's hash is of another form than its own")
	}
	if err != nil {
		return Commit{}, malformed(gitobject.CommitKind, id, err)
	}
	return Commit{parsed, id}, nil
}

// Tag is an annotated tag with its hash and text.
type Tag struct {
	ID   gitobject.ID
	Text string
}

// Peel follows any tags from id to the commit that they name.
func (s *Store) Peel(id gitobject.ID) (tags []Tag, commit Commit, err error) {
	const maxTags = 8
	for range maxTags {
		found, err := s.get(id, maxCommitBytes)
		if err != nil {
			return nil, Commit{}, err
		}
		if found.Kind != gitobject.TagKind || !found.whole {
			commit, err = s.Commit(id)
			return tags, commit, err
		}
		tag, err := gitobject.ParseTag(found.data)
		if err == nil && tag.Object.Format() != id.Format() {
			err = errors.New("its object's hash is of another form than its own")
		}
		if err != nil {
			return nil, Commit{}, malformed(gitobject.TagKind, id, err)
		}
		tags, id = append(tags, Tag{id, found.data}), tag.Object
	}
	return nil, Commit{}, tooLarge("tags name tags too many times over")
}

// WritePack writes a pack of these objects, of up to limit bytes before compression. With an error, discard it.
func (s *Store) WritePack(out io.Writer, format gitobject.Format, objects []gitobject.Info, limit int64) error {
	pack, err := gitobject.NewPackWriter(out, format, len(objects))
	if err != nil {
		return err
	}
	kinds := map[gitobject.ID]gitobject.Kind{}
	left := limit
	add := func(found gitobject.Info, data io.Reader) error {
		left -= found.Size
		switch kind := kinds[found.ID]; {
		case found.Kind == gitobject.Missing:
			return fmt.Errorf("the %s %s is needed, and %w", kind, found.ID.Short(), ErrNotSupplied)
		case found.Kind != kind:
			return wrongKind(found, kind)
		case data == nil || left < 0:
			return tooLarge(fmt.Sprintf("they have over %d MiB", limit>>20))
		}
		return pack.Add(found.Kind, found.Size, data)
	}
	var lacking []gitobject.ID
	for _, wanted := range objects {
		kinds[wanted.ID] = wanted.Kind
		known := s.cache[wanted.ID]
		if !known.whole {
			lacking = append(lacking, wanted.ID)
		} else if err := add(known.Info, strings.NewReader(known.data)); err != nil {
			return err
		}
	}
	for ids := range slices.Chunk(lacking, gitobject.MaxWanted) {
		if err := s.ask(gitobject.Want{IDs: ids, Each: left, Total: left}, add); err != nil {
			return err
		}
	}
	return pack.Close()
}
