package phoneweb

import (
	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/act/heartbeat"
	"github.com/pulse-qr/pulse-qr/internal/ui/page"
	"github.com/pulse-qr/pulse-qr/internal/ui/phonewords"
	"github.com/pulse-qr/pulse-qr/internal/ui/words"
)

func (a *App) settings() screen {
	row := func(title, text string, build func() screen) page.Node {
		return page.Link(a.opens(build), explained(phonewords.News{Title: title, Text: text})...)
	}
	return screen{header: header(page.Node{}, "Settings"), body: nodes{
		row("Camera", "In your hand, or in a stand", a.cameras),
		row("Heart rate strap", "Connect one, or try it out", a.strapPage),
		row("Automatic lock", "After "+words.Count(a.view.LockMinutes, "minute")+" without a touch", a.lockTimes),
		row("Good to know", "Limits, and a lost phone", a.help),
		page.Button("secondary", "Lock now", a.phone.Lock),
	}}
}

func (a *App) cameras() screen {
	choice := func(id string, picked bool) page.Node {
		pick := func() { a.report(a.phone.SetCamera(id)) }
		return page.Choice("radio", picked, pick, explained(phonewords.Cameras[id])...)
	}
	inStand := phonewords.InStand(a.view)
	return a.page("Camera",
		nodes{page.Element("div.card", choice(camera.Back, !inStand), choice(camera.Front, inStand))})
}

func (a *App) lockTimes() screen {
	list := page.Element("div.card.tight")
	for _, minutes := range phonewords.LockChoices(a.view) {
		list.Children = append(list.Children, page.Choice("radio", minutes == a.view.LockMinutes,
			func() { a.report(a.phone.SetLockMinutes(minutes)) }, page.Text("span", words.Count(minutes, "minute"))))
	}
	return a.page("Automatic lock",
		nodes{page.Text("p", "Pulse QR locks after this long without a touch, and when you leave it."), list})
}

func (a *App) help() screen {
	body := nodes{a.kind()}
	for _, topic := range phonewords.Help {
		body = append(body, page.Element("div.card.tight", page.Text("h2", topic.Title), page.Text("p", topic.Text)))
	}
	return a.page("Good to know", body)
}

// strapPanel picks a strap, and shows what it reads.
func (a *App) strapPanel() page.Node {
	tone, search := phonewords.Strap(a.view)
	choose := func() error {
		strap, err := a.config.ChooseStrap(a.ctx)
		if err == nil {
			a.phone.Strap.Use(strap)
			a.phone.Tick()
		}
		return err
	}
	return page.Element("div.column", page.Text("p.title", phonewords.Rate(a.view)),
		page.Banner(tone, words.Reason(a.view.Strap.Message)).With("role", "status"),
		page.Button("secondary", search, func() { a.slowly(choose, nil) }))
}

func (a *App) strapPage() screen {
	return a.page("Heart rate strap", nodes{
		page.Text("p.muted", phonewords.AboutStraps), a.strapPanel(),
		page.Banner(words.Warn, phonewords.OutsideBand(a.view)),
		page.Text("p.caption", heartbeat.Caveat), page.Text("p.caption", phonewords.StrapForgotten),
	}, page.Button("primary", "Done", a.goBack))
}
