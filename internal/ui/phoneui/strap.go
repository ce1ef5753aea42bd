package phoneui

import (
	"fmt"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/act/heartbeat"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/phone/heartrate"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// strapPanel finds a strap, and shows what it reads.
type strapPanel struct {
	*fyne.Container
	ui     *ui
	rate   *widgets.Text
	status *widgets.Note
	found  *widgets.Slot
	search *button
}

func (u *ui) newStrapPanel() *strapPanel {
	p := &strapPanel{ui: u, rate: widgets.Title(""), status: widgets.NewBanner(), found: widgets.NewSlot()}
	p.search = u.secondary("", func() { p.after(u.phone.Strap.Search) }).with(heartIcon)
	p.Container = widgets.Column(8, p.rate, p.status, p.found, p.search)
	return p
}

func (p *strapPanel) after(step func()) {
	step()
	p.ui.phone.Tick()
	p.ui.redraw()
}

func (p *strapPanel) update(v phone.View) {
	tone, search := widgets.Warn, "Pick another strap"
	switch v.Strap.State {
	case heartrate.Idle:
		tone, search = widgets.Muted, "Find a strap"
	case heartrate.Searching:
		tone, search = widgets.Accent, ""
	case heartrate.Connecting:
		tone = widgets.Accent
	case heartrate.Live:
		tone = widgets.Good
	case heartrate.ContactUnsupported:
		tone = widgets.Bad
	case heartrate.Unavailable:
		search = "Search again"
	}
	p.status.Set(tone, widgets.Reason(v.Strap.Message))
	p.search.set(search)
	widgets.Show(p.rate, v.Sample != nil)
	if v.Sample != nil {
		p.rate.Set(fmt.Sprintf("%d beats a minute", v.Sample.BPM))
	}
	refill(p.found, v.Strap.Straps, 8, func() (rows []fyne.CanvasObject) {
		for _, strap := range v.Strap.Straps {
			use := func() { p.after(func() { p.ui.phone.Strap.Use(strap) }) }
			rows = append(rows, p.ui.link(heartIcon, widgets.Strong(widgets.Legible(strap.Label)), use))
		}
		return rows
	})
}

func (u *ui) strapPage() *screen {
	panel, verdict := u.newStrapPanel(), widgets.NewBanner()
	s := u.page("Heart rate strap", scrolling(
		widgets.Body("A ticket can ask for your heartbeat with each approval. "+
			"That takes a Bluetooth strap that reports skin contact. Try yours here.").Toned(widgets.Muted),
		panel.Container, verdict,
		widgets.Caption(heartbeat.Caveat),
		widgets.Caption("The strap is not remembered: pick it again after the app has been closed.")),
		u.primary("Done", u.goBack))
	s.enter = u.goBack
	s.update = func(v phone.View) {
		panel.update(v)
		verdict.Set(widgets.Warn, when(v.Act != nil && v.HasContact() && !v.Act.HeartbeatPasses,
			"This rate is outside the band that you chose for the ticket."))
	}
	return s
}
