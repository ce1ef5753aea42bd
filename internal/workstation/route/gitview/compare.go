package gitview

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
)

// A few small trees that name each other many times can stand for billions of files.
const (
	maxDepth       = 256
	maxPaths       = 250_000 // that differ, folders included
	maxPathBytes   = 32 << 20
	maxParsedBytes = 512 << 20
)

// treeWork is what comparing trees has cost in one act.
type treeWork struct{ paths, pathBytes, parsedBytes int }

func (w treeWork) check() error {
	switch {
	case w.paths > maxPaths || w.pathBytes > maxPathBytes:
		return tooLarge(fmt.Sprintf("they change over %d paths, or %d MiB of names", maxPaths, maxPathBytes>>20))
	case w.parsedBytes > maxParsedBytes:
		return tooLarge(fmt.Sprintf("comparing them reads over %d MiB of trees", maxParsedBytes>>20))
	}
	return nil
}

// side is what a path holds before or after. The zero side is nothing.
type side struct {
	mode gitobject.Mode
	id   gitobject.ID
}

// change is one path that differs. It is a folder only if there is no file in it to name instead.
type change struct {
	path     string
	old, new side
	oldPath  string // if it was renamed
	unknown  bool   // a folder whose trees were not supplied

	added, removed int
	notShown       bool
}

func (c *change) isFolder() bool { return c.old.mode.IsFolder() || c.new.mode.IsFolder() }

// difference is all that differs between two trees.
type difference struct {
	changes []*change
	trees   []gitobject.ID // those of the new side that differ
}

// compare goes a level at a time, so that it asks the delegate once for each level.
func (s *Store) compare(oldTree, newTree gitobject.ID) (difference, error) {
	var d difference
	level := []*change{{old: side{gitobject.Folder, oldTree}, new: side{gitobject.Folder, newTree}}}
	if oldTree == newTree {
		level = nil
	}
	for depth := 0; len(level) > 0; depth++ {
		if depth > maxDepth {
			return d, tooLarge(fmt.Sprintf("their folders are nested over %d deep", maxDepth))
		}
		var deeper []*change
		ids := idsOf(level, gitobject.Mode.IsFolder)
		for _, folder := range level {
			inside, err := s.compareFolder(folder, ids)
			ids = ids[len(idsOf([]*change{folder}, gitobject.Mode.IsFolder)):]
			folder.unknown = errors.Is(err, ErrNotSupplied)
			if err != nil && !folder.unknown {
				return d, err
			}
			if folder.unknown || len(inside) == 0 && depth > 0 {
				d.changes = append(d.changes, folder)
			}
			if folder.new.id != "" {
				d.trees = append(d.trees, folder.new.id)
			}
			for _, c := range inside {
				if c.isFolder() {
					deeper = append(deeper, c)
				} else {
					d.changes = append(d.changes, c)
				}
			}
		}
		level = deeper
	}
	slices.SortStableFunc(d.changes, func(a, b *change) int { return strings.Compare(a.path, b.path) })
	return d, nil
}

// idsOf lists the objects on both sides of changes whose mode is a wanted one.
func idsOf(changes []*change, wanted func(gitobject.Mode) bool) (ids []gitobject.ID) {
	for _, c := range changes {
		for _, held := range []side{c.old, c.new} {
			if held.id != "" && wanted(held.mode) {
				ids = append(ids, held.id)
			}
		}
	}
	return ids
}

func (s *Store) entries(id gitobject.ID, next []gitobject.ID) ([]gitobject.Entry, error) {
	data, err := s.text(id, gitobject.TreeKind, maxTreeBytes, next...)
	if err != nil {
		return nil, err
	}
	s.treeWork.parsedBytes += len(data)
	entries, err := gitobject.ParseTree(data, id.Format())
	if err != nil {
		return nil, malformed(gitobject.TreeKind, id, err)
	}
	return entries, s.treeWork.check()
}

// compareFolder returns the entries that differ. A file that became a folder is two changes.
func (s *Store) compareFolder(folder *change, next []gitobject.ID) (inside []*change, err error) {
	before, err := s.entries(folder.old.id, next)
	if err != nil {
		return nil, err
	}
	after, err := s.entries(folder.new.id, next)
	if err != nil {
		return nil, err
	}
	for len(before) > 0 || len(after) > 0 {
		order := len(after) - len(before)
		if len(before) > 0 && len(after) > 0 {
			order = before[0].Compare(after[0])
		}
		var was, is gitobject.Entry
		var name string
		if order <= 0 {
			was, name, before = before[0], before[0].Name, before[1:]
		}
		if order >= 0 {
			is, name, after = after[0], after[0].Name, after[1:]
		}
		if was == is {
			continue
		}
		c := &change{path: strings.TrimPrefix(folder.path+"/"+name, "/"), old: sideOf(was), new: sideOf(is)}
		s.treeWork.paths++
		s.treeWork.pathBytes += len(c.path)
		if err := s.treeWork.check(); err != nil {
			return nil, err
		}
		inside = append(inside, c)
	}
	return inside, nil
}

// sideOf copies, so that a change does not keep its whole tree in memory.
func sideOf(entry gitobject.Entry) side {
	return side{gitobject.Mode(strings.Clone(string(entry.Mode))), gitobject.ID(strings.Clone(string(entry.ID)))}
}
