// Package gitpush is the kind of route that moves one ref of a git remote, from
// exactly one commit to another. It pushes only objects whose hashes it has checked.
package gitpush

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/provider"
)

// Format reads the route files that have a [git] table.
var Format = route.Format{Key: "git", New: func() route.Settings { return &settings{} }}

type settings struct {
	route.Common

	Git table
}

type table struct {
	URL       string
	Refs      []string
	Force     bool
	Delete    bool
	OtherRefs bool `toml:"other_refs"`

	HostKey string `toml:"host_key"`
	Key     string // the name of the secret that holds an ssh key
	Token   string // the name of the secret that holds an https password
	provider.TLSSettings
}

func (s *settings) Build(file *route.File) (route.Kind, error) {
	if len(file.Form.Fields) > 0 {
		return nil, file.At("field", errors.New("a [git] route has its own fields: remove these"))
	}
	file.Form.Fields = []payload.Field{
		{Name: "ref", Max: 255},
		{Name: "from", Optional: true, Pattern: gitobject.IDPattern},
		{Name: "to", Optional: true, Pattern: gitobject.IDPattern},
	}
	p := &pusher{table: s.Git, timeout: file.Timeout}
	p.URL = strings.TrimSpace(p.URL)
	if len(p.Refs) == 0 {
		return nil, file.At("git", errors.New(`say what may be pushed, as in refs = ["refs/heads/main"]`))
	}
	for i, pattern := range p.Refs {
		pattern = strings.TrimSpace(pattern)
		if err := checkRef(strings.ReplaceAll(pattern, "*", "x")); err != nil {
			return nil, file.At(fmt.Sprint("git.refs.", i), err)
		}
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		p.patterns = append(p.patterns, regexp.MustCompile("^"+expression+"$"))
	}
	var err error
	p.remote, err = p.loadRemote(file)
	if err != nil {
		return nil, err
	}
	return p, file.DigestSettings(p.table)
}

// badRef finds what git-check-ref-format(1) forbids.
var badRef = regexp.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|\.lock(/|$)|[/.]$`)

func checkRef(name string) error {
	if !strings.HasPrefix(name, "refs/") || badRef.MatchString(name) {
		return fmt.Errorf("%s is not a ref's full name, such as refs/heads/main", payload.Quote(name))
	}
	return nil
}

// lists reports whether one of the route's patterns names a ref.
func (p *pusher) lists(ref string) bool {
	return slices.ContainsFunc(p.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(ref) })
}
