package workstation

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// routeSet is one reading of the route folder. It is never changed.
type routeSet struct {
	views      []RouteView
	problems   []string
	secrets    []string
	signingKey string
}

// loadRoutes needs no lock, so that hashing a changed program holds up nothing.
func (w *Workstation) loadRoutes(held *keys) routeSet {
	routes, problems := route.Load(w.folder.File(RoutesFolder), held.signer.PublicKey())
	set := routeSet{
		secrets:    held.vault.Names(secretPrefix),
		signingKey: strings.TrimSpace(string(ssh.MarshalAuthorizedKey(held.signer.PublicKey()))),
	}
	for _, problem := range problems {
		set.problems = append(set.problems, problem.Error())
	}
	for _, r := range routes {
		view := RouteView{Route: r}
		if err := r.Ready(held.secret); err != nil {
			view.Problem = err.Error()
		}
		set.views = append(set.views, view)
	}
	return set
}

// Routes reads the route folder again, and returns the routes as they are now.
func (w *Workstation) Routes() ([]RouteView, error) {
	held, err := w.heldKeys()
	if err != nil {
		return nil, err
	}
	set := w.loadRoutes(held)
	return set.views, w.whenUnlocked(func() error {
		w.routes = set
		return nil
	})
}

// FindRoute returns the route that a typed name means, or nil.
func FindRoute(routes []RouteView, name string) *route.Route {
	named := func(r RouteView) bool { return strings.EqualFold(r.Form.Route, strings.TrimSpace(name)) }
	if i := slices.IndexFunc(routes, named); i >= 0 {
		return routes[i].Route
	}
	return nil
}

func (s routeSet) find(name string) (*route.Route, error) {
	if found := FindRoute(s.views, name); found != nil {
		return found, nil
	}
	err := fmt.Errorf("there is no route %s; the routes are: %s", payload.Quote(name), strings.Join(s.names(), ", "))
	if len(s.problems) > 0 {
		err = fmt.Errorf("%w. A route file has a mistake, which the operator finds with: pulse-qr-agent route check", err)
	}
	return nil, err
}

func (s routeSet) names() (names []string) {
	for _, r := range s.views {
		names = append(names, r.Form.Route)
	}
	return names
}
