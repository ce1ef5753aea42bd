package agentui

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/look"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

func newRoutesPage(u *ui) *page {
	reload := func() {
		u.do(func() error {
			_, err := u.w.Routes()
			return err
		})
	}
	p := u.listPage("Routes", "A route is one thing that a delegate may ask for. Changing one needs a new ticket.",
		look.NewButton("Read again", theme.ViewRefreshIcon(), reload),
		func(v workstation.View) any { return routesKey(v) },
		func(v workstation.View) (cards []fyne.CanvasObject) {
			for _, problem := range v.RouteProblems {
				cards = append(cards, look.NewBanner().Set(look.Bad, payload.EscapeMessage(problem)))
			}
			for _, r := range v.Routes {
				cards = append(cards, u.routeCard(r, v.Secrets))
			}
			return append(cards,
				look.Card(look.Column(8, look.Heading("Add a route"),
					look.Body("Each route is a file in "+payload.EscapeMessage(filepath.Join(u.w.Dir(), workstation.RoutesFolder))+
						". Start from a template:").Toned(look.Muted),
					u.command("pulse-qr-agent route new --help"))),
				look.Card(look.Column(8, look.Heading("Signing key"),
					look.Body("Whoever checks the signing routes' signatures needs this public key.").Toned(look.Muted), u.command(v.SigningKey))))
		})
	p.enter = reload
	return p
}

// routesKey changes with each reading of the routes, since a view's slices are never changed.
func routesKey(v workstation.View) string { return fmt.Sprintf("%p %p", v.Routes, v.RouteProblems) }

func (u *ui) routeCard(r workstation.RouteView, secrets []string) fyne.CanvasObject {
	badge := look.NewBadge().Set(look.Good, "Ready")
	switch {
	case r.Problem != "":
		badge.Set(look.Warn, "Not ready")
	case r.Form.Practice:
		badge.Set(look.Accent, "Practice")
	}
	column := look.Column(8, look.Row(8, look.Grow(look.Heading(look.Legible(r.Form.Title))), badge))
	if r.Description != "" {
		column.Add(look.Body(payload.EscapeMessage(r.Description)).Toned(look.Muted))
	}
	column.Add(look.Body(r.Form.Route + " " + r.Form.Usage()).Mono())
	// A missing secret has its own row below.
	if r.Problem != "" && !slices.ContainsFunc(r.Secrets, func(name string) bool { return !slices.Contains(secrets, name) }) {
		column.Add(look.NewBanner().Set(look.Warn, look.Reason(r.Problem)))
	}
	for _, name := range r.Secrets {
		set := look.NewButton("Set…", nil, func() { u.open(u.secretSheet(name)) })
		row := look.Row(8, look.Grow(look.Body("The secret "+name+" is not set.")), set)
		if slices.Contains(secrets, name) {
			set.Text, row.Objects[0] = "Replace…", look.Grow(look.Body("The secret "+name+" is set."))
			row.Add(look.NewButton("Remove…", nil, func() { u.open(u.removeSecretSheet(name)) }))
		} else {
			set.As(widget.HighImportance)
		}
		column.Add(row)
	}
	return look.Card(column)
}

func (u *ui) secretSheet(name string) *sheet {
	value := u.newSecretInput("Value", "")
	return u.newForm(form{
		title: "Set " + name, action: "Seal the secret", fields: []fyne.CanvasObject{value},
		intro: "It is sealed with this workstation's keys, and given only to the routes that name it. " +
			"For a value of several lines, use: pulse-qr-agent secret set",
		prepare: with(value, func(value string) error { return u.w.SetSecret(name, []byte(value)) }),
	})
}

func (u *ui) removeSecretSheet(name string) *sheet {
	return u.newForm(form{
		title: "Remove " + name + "?", action: "Remove the secret", danger: true,
		intro:   "The routes that name it refuse every request until it is set again.",
		prepare: just(func() error { return u.w.SetSecret(name, nil) }),
	})
}

// command is a text to take elsewhere, with a button that copies it.
func (u *ui) command(text string) fyne.CanvasObject {
	copyIt := look.NewButton("Copy", nil, nil).As(widget.LowImportance)
	copyIt.OnTapped = func() {
		fyne.CurrentApp().Clipboard().SetContent(text)
		copyIt.Set("Copied", nil)
		time.AfterFunc(2*time.Second, func() {
			if u.ctx.Err() == nil {
				fyne.Do(func() { copyIt.Set("Copy", nil) })
			}
		})
	}
	return look.Well(look.Row(8, look.Grow(look.Caption(text).Mono().Toned(look.Plain)), copyIt))
}
