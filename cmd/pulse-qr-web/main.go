//go:build js

// Command pulse-qr-web is the owner's app in a browser. "make web" builds it into a page.
package main

import (
	"context"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/event"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/phone/recordstore"
	"github.com/pulse-qr/pulse-qr/internal/ui/browser"
	"github.com/pulse-qr/pulse-qr/internal/ui/phoneweb"
)

func main() {
	if err := run(context.Background()); err != nil {
		browser.Fail(err)
	}
}

func run(ctx context.Context) error {
	records, err := browser.OpenRecords("pulse-qr-phone")
	if err != nil {
		return err
	}
	store, err := recordstore.Open(records)
	if err != nil {
		return err
	}
	clock := browser.NewClock()
	p, err := phone.Open(store, phone.Config{
		Authenticator: browser.Passkeys{}, OpenCamera: browser.OpenCamera, Radio: browser.Radio{}, Uptime: clock.Uptime,
	})
	if err != nil {
		return err
	}
	go p.Run(ctx)
	go followOwner(p, clock)

	page, changed := browser.OpenPage(), make(chan struct{}, 1)
	go signal(ctx, &p.Views, changed)
	go signal(ctx, &p.Watcher.Sights, changed)
	app := phoneweb.New(ctx, p, phoneweb.Config{ChooseStrap: browser.Radio{}.Choose, Installed: browser.Installed()})
	for {
		if err := page.Draw(app.Tree()); err != nil {
			return err
		}
		select {
		case <-changed:
		case finish := <-app.Finished:
			finish()
		case event := <-page.Events:
			if event.Name == "" {
				p.Touch()
			}
			page.Handle(event)
		case <-records.Lost:
			_ = p.Close() // it only drops the key
			err := page.Draw(phoneweb.Lost(browser.Reload))
			for err == nil {
				page.Handle(<-page.Events)
			}
			return err
		}
	}
}

func signal[T any](ctx context.Context, feed *event.Feed[T], changed chan<- struct{}) {
	for range feed.Watch(ctx) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}

// followOwner tells the phone when its page is hidden, and when the device has slept.
func followOwner(p *phone.Phone, clock *browser.Clock) {
	changes, ticks, visible := browser.Visibility(), time.Tick(time.Second), true
	for {
		changed := false
		select {
		case visible = <-changes:
			changed = true
		case <-ticks:
		}
		switch slept := clock.CountSleep(p.Background); {
		case !visible:
			p.Background()
		case changed || slept:
			p.Foreground()
		}
	}
}
