// Package catalog lists the kinds of route, and finds routes as they are on disk now.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/command"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/gitpush"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/httpcall"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/login"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/mail"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/mcptool"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/migration"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/practice"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/program"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/signing"
)

// formats lists the kinds that a route file can have. A file that names none is read as the first.
var formats = []route.Format{
	program.Format,
	command.Format,
	gitpush.Format,
	login.Format,
	httpcall.Format,
	mail.Format,
	mcptool.Format,
	migration.Format,
}

// Every kind has defined its task by now, and whatever can run a route imports this package.
func init() { child.ServeIfAsked() }

var builtinNames = []string{practice.Name, signing.GitName, signing.FileName, signing.RangeName}

// LoadFile loads one route, which is named after its file. A mistake is
// reported as "path:line: what is wrong".
func LoadFile(path string) (*route.Route, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name, err := NameOf(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", payload.Escape(path), err)
	}
	return route.Read(path, name, formats)
}

// NameOf returns the name of the route in a file, or says why it will not do.
func NameOf(path string) (string, error) {
	name := stem(path)
	if slices.Contains(builtinNames, name) {
		return "", fmt.Errorf("%s is a built-in route: choose another name", name)
	}
	return name, payload.CheckRouteName(name)
}

// stem is a file's name in lower case, without its folder and extension.
func stem(path string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

// Catalog is the built-in routes and those of one folder. It is safe for concurrent use.
type Catalog struct {
	dir      string
	builtins []*route.Route

	// mu is never held while reading the disk, so that hashing one large program holds up no other route.
	mu      sync.Mutex
	listing *listing
}

// listing is one reading of the folder's names. Only its entries' routes change later.
type listing struct {
	stamp   route.Stamp
	entries []*entry            // in the order of their file names
	byName  map[string][]*entry // several, if file names differ only in letter case
}

// entry is one route file, and the route that it last gave.
type entry struct {
	path string

	mu    sync.Mutex
	route *route.Route // nil if it did not load, and then it is tried again each time
}

func (e *entry) load() (*route.Route, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var err error
	if e.route == nil || !e.route.UpToDate() {
		e.route, err = LoadFile(e.path)
	}
	return e.route, err
}

// New returns the catalog of the *.toml files in dir. With dir "" it has only
// the built-in routes, and with a nil signer it has no signing routes.
func New(dir string, signer ssh.PublicKey) *Catalog {
	c := &Catalog{dir: dir, builtins: []*route.Route{practice.Route()}, listing: &listing{}}
	if signer != nil {
		c.builtins = append(c.builtins, signing.Routes(signer)...)
	}
	return c
}

// Find returns the route that a typed name means, as it is on disk now. Unless
// there is none, it looks at no other route's file.
func (c *Catalog) Find(name string) (*route.Route, error) {
	wanted := strings.ToLower(strings.TrimSpace(name))
	isWanted := func(r *route.Route) bool { return strings.EqualFold(r.Form.Route, wanted) }
	if i := slices.IndexFunc(c.builtins, isWanted); i >= 0 {
		return c.builtins[i], nil
	}
	files := c.lastListing()
	if !files.stamp.Unchanged() {
		files, _ = c.list() // a folder that cannot be read is among All's problems, below
	}
	for _, file := range files.byName[wanted] {
		if r, err := file.load(); err == nil {
			return r, nil
		}
	}

	routes, problems := c.All()
	if i := slices.IndexFunc(routes, isWanted); i >= 0 {
		return routes[i], nil
	}
	var names []string
	for _, r := range routes {
		names = append(names, r.Form.Route)
	}
	err := fmt.Errorf("there is no route %s; the routes are: %s", payload.Quote(name), strings.Join(names, ", "))
	if len(problems) > 0 {
		err = remedy.Add(fmt.Errorf("%w. A route file has a mistake", err), remedy.CheckRoutes, "")
	}
	return nil, err
}

// All returns every route as it is on disk now, the built-in ones first. A bad
// file is a problem of its own, and the other routes still load.
func (c *Catalog) All() (routes []*route.Route, problems []error) {
	routes = slices.Clone(c.builtins)
	files, err := c.list()
	if err != nil {
		problems = append(problems, err)
	}
	defined := map[string]bool{}
	for _, file := range files.entries {
		r, err := file.load()
		if err == nil && defined[r.Form.Route] {
			err = fmt.Errorf("%s: another file also defines route %s: rename one", r.Path, r.Form.Route)
		}
		if err != nil {
			problems = append(problems, err)
			continue
		}
		defined[r.Form.Route] = true
		routes = append(routes, r)
	}
	return routes, problems
}

func (c *Catalog) lastListing() *listing {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.listing
}

// list reads the folder's names again, and keeps the entries of the files that
// are still there. With an error, it returns what it could read.
func (c *Catalog) list() (*listing, error) {
	last := c.lastListing()
	if c.dir == "" {
		return last, nil
	}
	next := &listing{stamp: route.StampOf(c.dir), byName: map[string][]*entry{}}
	found, err := os.ReadDir(c.dir)
	if err != nil {
		next.stamp = route.Stamp{}
	}
	for _, file := range found {
		if !strings.EqualFold(filepath.Ext(file.Name()), ".toml") || strings.HasPrefix(file.Name(), ".") {
			continue
		}
		path, name := filepath.Join(c.dir, file.Name()), stem(file.Name())
		e := last.entryFor(name, path)
		next.entries = append(next.entries, e)
		next.byName[name] = append(next.byName[name], e)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listing = next
	if errors.Is(err, fs.ErrNotExist) {
		return next, nil
	}
	return next, err
}

// entryFor returns the listing's entry for path, or a new one.
func (l *listing) entryFor(name, path string) *entry {
	for _, e := range l.byName[name] {
		if e.path == path {
			return e
		}
	}
	return &entry{path: path}
}
