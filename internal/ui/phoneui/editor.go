package phoneui

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/mobile"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/heartbeat"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/pulse"
)

var (
	unitNames = []string{"minutes", "hours", "days"}
	unitSpans = []time.Duration{time.Minute, time.Hour, 24 * time.Hour}
)

// editor holds the terms as typed. No view touches its fields.
type editor struct {
	routes         []routeChoice
	uses, lifetime *entry
	unit           *widget.Select
	heartbeat      *choice
	low, high      *entry
}

type routeChoice struct {
	form   payload.Form
	chosen *choice
	budget *entry
}

func (u *ui) editor(proposal *phone.ProposalView, terms phone.Terms, use func(phone.Terms)) *screen {
	e := &editor{}
	var cards []fyne.CanvasObject
	for _, form := range proposal.Forms {
		cards = append(cards, e.routeCard(u, form, terms))
	}
	strap := u.newStrapPanel()
	heartbeatCard := e.heartbeatCard(u, terms.Band, strap)
	cards = append(cards, e.limitsCard(u, terms, proposal.Amends))
	if !proposal.Amends {
		cards = append(cards, heartbeatCard)
	}
	save := func() {
		edited, wrong, err := e.read()
		if proposal.Amends {
			edited.Lifetime, edited.Band, edited.Release = terms.Lifetime, terms.Band, terms.Release
		}
		if err == nil {
			err = proposal.CheckAmendment(edited)
		}
		if err == nil {
			use(edited)
			return
		}
		u.report(err)
		if wrong != nil {
			u.canvas.Focus(wrong)
		}
	}
	s := u.page("Ticket terms", scrolling(cards...), u.primary("Use these terms", save))
	s.enter, s.update = save, strap.update
	return s
}

func (e *editor) routeCard(u *ui, form payload.Form, terms phone.Terms) fyne.CanvasObject {
	budget, chosen := terms.Budgets[form.Route]
	if !chosen {
		budget = form.SuggestedBudget()
	}
	// Android's number keyboard has no decimal mark.
	r := routeChoice{form: form, budget: u.entry(mobile.SingleLineKeyboard, form.Decimal(budget))}
	field := labelled("Budget for all its acts together, in "+form.Currency, r.budget)
	showBudget := func() { widgets.Show(field, r.chosen.on && form.HasAmount()) }
	r.chosen = u.checkbox(routeName(form), chosen, showBudget)
	showBudget()
	e.routes = append(e.routes, r)
	return widgets.Card(widgets.Column(8, r.chosen.Container, field))
}

func (e *editor) limitsCard(u *ui, terms phone.Terms, amends bool) fyne.CanvasObject {
	unit := 0
	for i, span := range unitSpans {
		if terms.Lifetime%span == 0 {
			unit = i
		}
	}
	e.uses = u.number(fmt.Sprint(terms.MaxUses))
	e.lifetime = u.number(fmt.Sprint(int64(terms.Lifetime / unitSpans[unit])))
	e.unit = widget.NewSelect(unitNames, nil)
	e.unit.Selected, e.unit.PlaceHolder = unitNames[unit], unitNames[0]
	lifetime := labelled("Lifetime", container.NewGridWithRows(1, e.lifetime, widgets.Surface(e.unit)))
	widgets.Show(lifetime, !amends)
	return widgets.Card(widgets.Column(widgets.Gap, labelled("Uses: how many acts at most", e.uses), lifetime))
}

func (e *editor) heartbeatCard(u *ui, band *pulse.Band, strap *strapPanel) fyne.CanvasObject {
	e.low, e.high = u.number(""), u.number("")
	if band != nil {
		e.low, e.high = u.number(fmt.Sprint(band.Min)), u.number(fmt.Sprint(band.Max))
	}
	off := widgets.Row(0, modeBadge(false))
	on := widgets.Column(widgets.Gap, strap.Container,
		container.NewGridWithRows(1, labelled("Lowest rate", e.low), labelled("Highest rate", e.high)),
		widgets.Caption("The band is yours to choose, in beats a minute, and stays on this phone. "+
			"To change it or turn it off takes a new ticket."))
	showMode := func() {
		widgets.Show(on, e.heartbeat.on)
		widgets.Show(off, !e.heartbeat.on)
	}
	e.heartbeat = u.checkbox(widgets.Strong("Also require my heartbeat"), band != nil, func() {
		showMode()
		scrollByKey(u.shown.reader, fyne.KeyEnd)
	})
	showMode()
	return widgets.Card(widgets.Column(8, e.heartbeat.Container, widgets.Body(heartbeat.Caveat), off, on))
}

// read returns the terms, or the first mistake and the field that has it.
func (e *editor) read() (terms phone.Terms, wrong *entry, err error) {
	terms.Budgets = map[string]int64{}
	for _, r := range e.routes {
		if r.chosen.on {
			terms.Budgets[r.form.Route] = 0
		}
		if r.chosen.on && r.form.HasAmount() {
			terms.Budgets[r.form.Route], err = r.form.ParseAmount(r.budget.Text)
			if err != nil {
				return terms, r.budget, fmt.Errorf("the budget of %s: %w", r.form.Route, err)
			}
		}
	}
	if len(terms.Budgets) == 0 {
		return terms, nil, errors.New("choose at least one route")
	}
	whole := func(field *entry, name string, most int64) int64 {
		n, bad := strconv.ParseInt(strings.TrimSpace(field.Text), 10, 64)
		if err == nil && (bad != nil || n < 1 || n > most) {
			wrong, err = field, fmt.Errorf("%s must be a whole number from 1 to %d, in plain digits", name, most)
		}
		return n
	}
	const mostUses, highestRate = 999_999_999, 65535
	span := unitSpans[slices.Index(unitNames, e.unit.Selected)]
	terms.MaxUses = whole(e.uses, "the number of uses", mostUses)
	units := whole(e.lifetime, "the lifetime in "+e.unit.Selected, int64(phone.MaxLifetime/span))
	terms.Lifetime = span * time.Duration(units)
	if e.heartbeat.on {
		terms.Band = &pulse.Band{
			Min: int(whole(e.low, "the lowest rate", highestRate)),
			Max: int(whole(e.high, "the highest rate", highestRate)),
		}
		if err == nil && terms.Band.Min > terms.Band.Max {
			wrong, err = e.low, errors.New("the lowest rate is above the highest")
		}
	}
	return terms, wrong, err
}
