package workstationui

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
)

func newRoutesPage(u *ui) *page {
	reload := func() {
		u.do(func() error {
			_, err := u.w.Routes()
			return err
		})
	}
	p := u.listPage("Routes", "A route is one thing that a delegate may ask for. Changing one needs a new ticket.",
		widgets.NewButton("Read again", theme.ViewRefreshIcon(), reload),
		func(v workstation.View) any { return routesKey(v) },
		func(v workstation.View) (cards []fyne.CanvasObject) {
			for _, problem := range v.RouteProblems {
				cards = append(cards, widgets.NewBanner().Set(widgets.Bad, payload.EscapeMessage(problem)))
			}
			for _, r := range v.Routes {
				cards = append(cards, u.routeCard(r, v.Secrets))
			}
			return append(cards, u.addRouteCard(), u.signingKeyCard(v.SigningKey))
		})
	p.enter = reload
	return p
}

func (u *ui) addRouteCard() fyne.CanvasObject {
	folder := payload.EscapeMessage(filepath.Join(u.w.Dir(), workstation.RoutesFolder))
	return widgets.Card(widgets.Column(8,
		widgets.Heading("Add a route"),
		widgets.Body("Each route is a file in "+folder+". Start from a template:").Toned(widgets.Muted),
		u.copyable("pulse-qr-agent route new --help")))
}

func (u *ui) signingKeyCard(key string) fyne.CanvasObject {
	return widgets.Card(widgets.Column(8,
		widgets.Heading("Signing key"),
		widgets.Body("Whoever checks the signing routes' signatures needs this public key.").Toned(widgets.Muted),
		u.copyable(key)))
}

// routesKey changes with each reading of the routes, since a view's slices are never changed.
func routesKey(v workstation.View) string { return fmt.Sprintf("%p %p", v.Routes, v.RouteProblems) }

func (u *ui) routeCard(r workstation.RouteView, secrets []string) fyne.CanvasObject {
	badge := widgets.NewBadge().Set(widgets.Good, "Ready")
	switch {
	case r.Problem != "":
		badge.Set(widgets.Warn, "Not ready")
	case r.Form.Practice:
		badge.Set(widgets.Accent, "Practice")
	}
	column := widgets.Column(8, widgets.Row(8, widgets.Grow(widgets.Heading(widgets.Legible(r.Form.Title))), badge))
	if r.Description != "" {
		column.Add(widgets.Body(payload.EscapeMessage(r.Description)).Toned(widgets.Muted))
	}
	column.Add(widgets.Body(r.Form.Route + " " + r.Form.Usage()).Mono())
	if r.Cause != nil {
		// A missing secret has its own row below.
		if _, step := remedy.Split(r.Cause); step.Action != remedy.SetSecret {
			column.Add(widgets.NewBanner().Set(widgets.Warn, explain(r.Cause)))
		}
	}
	for _, name := range r.AllSecrets() {
		set := widgets.NewButton("Set…", nil, func() { u.open(u.secretSheet(name)) })
		row := widgets.Row(8, widgets.Grow(widgets.Body("The secret "+name+" is not set.")), set)
		if slices.Contains(secrets, name) {
			set.Text, row.Objects[0] = "Replace…", widgets.Grow(widgets.Body("The secret "+name+" is set."))
			row.Add(widgets.NewButton("Remove…", nil, func() { u.open(u.removeSecretSheet(name)) }))
		} else {
			set.As(widget.HighImportance)
		}
		column.Add(row)
	}
	return widgets.Card(column)
}

func (u *ui) secretSheet(name string) *sheet {
	value := u.newSecretInput("Value", "")
	return u.newForm(form{
		title: "Set " + name, action: "Seal the secret", fields: []fyne.CanvasObject{value},
		intro: "It is sealed with this workstation's keys, and given only to the routes that name it. " +
			"For a value of several lines, use: pulse-qr-agent secret set",
		prepare: withInput(value, func(value string) error { return u.w.SetSecret(name, []byte(value)) }),
	})
}

func (u *ui) removeSecretSheet(name string) *sheet {
	return u.newForm(form{
		title: "Remove " + name + "?", action: "Remove the secret", danger: true,
		intro:   "The routes that name it refuse every request until it is set again.",
		prepare: withoutInput(func() error { return u.w.SetSecret(name, nil) }),
	})
}

// copyable is a text to take elsewhere, with a button that copies it.
func (u *ui) copyable(text string) fyne.CanvasObject {
	copyIt := widgets.NewButton("Copy", nil, nil).As(widget.LowImportance)
	copyIt.OnTapped = func() {
		fyne.CurrentApp().Clipboard().SetContent(text)
		copyIt.Set("Copied", nil)
		time.AfterFunc(2*time.Second, func() {
			if u.ctx.Err() == nil {
				fyne.Do(func() { copyIt.Set("Copy", nil) })
			}
		})
	}
	return widgets.Well(widgets.Row(8, widgets.Grow(widgets.Caption(text).Mono().Toned(widgets.Plain)), copyIt))
}
