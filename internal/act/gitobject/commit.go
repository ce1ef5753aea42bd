package gitobject

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Header is one header of a commit or tag. Its value keeps the breaks and spaces of further lines.
type Header struct{ Name, Value string }

// Commit is a parsed commit.
type Commit struct {
	Tree    ID
	Parents []ID
	Others  []Header // all that follows the parents, in order
	Message string
}

// Tag is a parsed annotated tag.
type Tag struct {
	Object  ID
	Kind    Kind
	Name    string
	Others  []Header
	Message string
}

const maxHeaders = 1000

func splitHeaders(text string) (headers []Header, message string, err error) {
	head, message, found := strings.Cut(text, "\n\n")
	if !found {
		head, found = strings.CutSuffix(text, "\n")
	}
	if !found || strings.Contains(head, "\x00") {
		return nil, "", errors.New("its headers are cut short, or hold a NUL character")
	}
	for head != "" && len(headers) < maxHeaders {
		end := 0
		for line := range strings.Lines(head) {
			if end > 0 && line[0] != ' ' {
				break
			}
			end += len(line)
		}
		name, value, found := strings.Cut(strings.TrimSuffix(head[:end], "\n"), " ")
		if !found || name == "" || strings.Contains(name, "\n") {
			return nil, "", errors.New("a header has no name or no value")
		}
		headers, head = append(headers, Header{name, value}), head[end:]
	}
	if head != "" {
		return nil, "", fmt.Errorf("it has over %d headers", maxHeaders)
	}
	return headers, message, nil
}

// checkOthers refuses the leading headers anywhere else, where git ignores them and other programs may not.
func checkOthers(others []Header, leading ...string) error {
	seen := map[string]bool{}
	for _, header := range others {
		isPerson := header.Name == "author" || header.Name == "committer" || header.Name == "tagger"
		if slices.Contains(leading, header.Name) || isPerson && seen[header.Name] {
			return fmt.Errorf("its %s header is repeated or out of place", header.Name)
		}
		seen[header.Name] = true
	}
	return nil
}

// ParseCommit reads a commit's text.
func ParseCommit(text string) (Commit, error) {
	headers, message, err := splitHeaders(text)
	if err != nil {
		return Commit{}, err
	}
	if len(headers) == 0 || headers[0].Name != "tree" {
		return Commit{}, errors.New("it does not begin with its tree")
	}
	tree, err := ParseID(headers[0].Value)
	if err != nil {
		return Commit{}, err
	}
	c := Commit{Tree: tree, Others: headers[1:], Message: message}
	for len(c.Others) > 0 && c.Others[0].Name == "parent" {
		parent, err := ParseID(c.Others[0].Value)
		if err != nil || parent.Format() != tree.Format() {
			return Commit{}, errors.New("a parent's hash is not of the same form as its tree's")
		}
		c.Parents, c.Others = append(c.Parents, parent), c.Others[1:]
	}
	return c, checkOthers(c.Others, "tree", "parent")
}

// ParseTag reads a tag's text.
func ParseTag(text string) (Tag, error) {
	h, message, err := splitHeaders(text)
	if err != nil {
		return Tag{}, err
	}
	if len(h) < 3 || h[0].Name != "object" || h[1].Name != "type" || h[2].Name != "tag" ||
		packTypes[Kind(h[1].Value)] == 0 {
		return Tag{}, errors.New("it does not begin with its object, type and name")
	}
	object, err := ParseID(h[0].Value)
	if err != nil {
		return Tag{}, err
	}
	return Tag{object, Kind(h[1].Value), h[2].Value, h[3:], message}, checkOthers(h[3:], "object", "type", "tag")
}

// String is the commit's text.
func (c Commit) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		fmt.Fprintf(&text, "parent %s\n", parent)
	}
	for _, header := range c.Others {
		fmt.Fprintf(&text, "%s %s\n", header.Name, header.Value)
	}
	return text.String() + "\n" + c.Message
}

// Subject is the first line of the message that is not blank.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
	return strings.TrimSpace(subject)
}

// Person returns the "author" or "committer", and the time that the commit claims for them, in Unix seconds.
func (c Commit) Person(role string) (who string, when int64) {
	i := slices.IndexFunc(c.Others, func(h Header) bool { return h.Name == role })
	if i < 0 {
		return "", 0
	}
	line := c.Others[i].Value
	end := strings.LastIndexByte(line, '>') + 1
	seconds, _, _ := strings.Cut(strings.TrimSpace(line[end:]), " ")
	when, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil {
		return line, 0
	}
	return line[:end], when
}

var signatureHeaders = map[Format]string{SHA1: "gpgsig", SHA256: "gpgsig-sha256"}

// IsSignature reports whether the header holds a commit's signature.
func (h Header) IsSignature() bool {
	return h.Name == signatureHeaders[SHA1] || h.Name == signatureHeaders[SHA256]
}

// Resign signs commits anew, which must come parents first. Nothing changes in one but its
// signature, and those of its parents that are themselves replaced. ids are their present hashes.
func Resign(ids []ID, commits []Commit, sign func(text string) (armored string, err error)) ([]Commit, error) {
	replaced := map[ID]ID{}
	var signed []Commit
	for i, c := range commits {
		c.Parents = slices.Clone(c.Parents)
		for j, parent := range c.Parents {
			if replacement, ok := replaced[parent]; ok {
				c.Parents[j] = replacement
			}
		}
		c.Others = slices.DeleteFunc(slices.Clone(c.Others), Header.IsSignature)
		armored, err := sign(c.String())
		if err != nil {
			return nil, err
		}
		folded := strings.ReplaceAll(strings.TrimSpace(armored), "\n", "\n ")
		c.Others = append(c.Others, Header{signatureHeaders[c.Tree.Format()], folded})
		signed, replaced[ids[i]] = append(signed, c), c.ID()
	}
	return signed, nil
}

// ID is the hash of the commit as [Commit.String] writes it.
func (c Commit) ID() ID { return c.Tree.Format().Sum(CommitKind, c.String()) }
