package gitrepo

import (
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
)

// Range is commits that are to be signed, and the ref at their end.
type Range struct {
	IDs []gitobject.ID // parents first, and so the tip last
	Ref string         // a branch or HEAD
}

// Range lists base..tip, or with no base the whole history of tip.
func (r *Repository) Range(base, tip string) (found Range, err error) {
	if strings.HasPrefix(base, "-") || strings.HasPrefix(tip, "-") {
		return found, errors.New("a range cannot begin with a dash")
	}
	found.Ref, err = r.git(nil, "rev-parse", "--verify", "--symbolic-full-name", tip)
	if err != nil {
		return found, err
	}
	if found.Ref != "HEAD" && !strings.HasPrefix(found.Ref, "refs/heads/") {
		return found, fmt.Errorf("the range must end at a branch or HEAD, which is then moved, and %q is neither", tip)
	}
	args := []string{"rev-list", "--topo-order", "--reverse", found.Ref}
	if base != "" {
		args = append(args, "^"+base)
	}
	listed, err := r.git(nil, append(args, "--")...)
	for hash := range strings.FieldsSeq(listed) {
		id, err := gitobject.ParseID(hash)
		if err != nil {
			return found, err
		}
		found.IDs = append(found.IDs, id)
	}
	return found, err
}

// Text is the range as the route sign-range takes it.
func (s Range) Text() string {
	var text strings.Builder
	for _, id := range s.IDs {
		fmt.Fprintln(&text, id)
	}
	return text.String()
}

func (r *Repository) commits(ids []gitobject.ID) (commits []gitobject.Commit, err error) {
	for _, id := range ids {
		r.infos.ask([]string{id.String()})
		r.contents.ask([]string{id.String()})
		var text strings.Builder
		if err := r.contents.copyNext(&text, r.infos.next()); err != nil {
			return nil, err
		}
		commit, err := gitobject.ParseCommit(text.String())
		if err != nil {
			return nil, err
		}
		commits = append(commits, commit)
	}
	return commits, nil
}

// ApplySignatures stores the range's commits with the gate's signatures, and moves its ref
// to the last of them, unless that has moved meanwhile. No file changes, as no tree does.
func (r *Repository) ApplySignatures(s Range, signatures []byte) (tip gitobject.ID, err error) {
	commits, err := r.commits(s.IDs)
	if err != nil {
		return "", err
	}
	signed, err := gitobject.Resign(s.IDs, commits, func(string) (string, error) {
		block, rest := pem.Decode(signatures)
		if block == nil {
			return "", errors.New("the gate sent too few signatures")
		}
		armored := signatures[:len(signatures)-len(rest)]
		signatures = rest
		return string(armored), nil
	})
	if err != nil {
		return "", err
	}
	tip = signed[len(signed)-1].ID()
	if err := r.store(signed); err != nil {
		return "", err
	}
	old := s.IDs[len(s.IDs)-1]
	_, err = r.git(nil, "update-ref", "-m", "pulse-qr-agent sign-range", s.Ref, tip.String(), old.String())
	if err != nil {
		err = fmt.Errorf("the signed commits end at %s, but %s was not moved there: %w", tip, s.Ref, err)
	}
	return tip, err
}

func (r *Repository) store(commits []gitobject.Commit) error {
	var packed bytes.Buffer
	pack, err := gitobject.NewPackWriter(&packed, commits[0].Tree.Format(), len(commits))
	for _, commit := range commits {
		text := commit.String()
		err = errors.Join(err, pack.Add(gitobject.CommitKind, int64(len(text)), strings.NewReader(text)))
	}
	if err := errors.Join(err, pack.Close()); err != nil {
		return err
	}
	_, err = r.git(&packed, "unpack-objects", "-q")
	return err
}
