package phoneui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/phonewords"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

func (u *ui) settings() *screen {
	row := func(shape fyne.Resource, title, text string, page func() *screen) fyne.CanvasObject {
		return u.link(shape, explained(title, text), func() { u.open(page()) })
	}
	passphrase := row(lockIcon, "Passphrase", "Change the one that unlocks this app", u.changePassphrase)
	widgets.Show(passphrase, u.view.NeedsPassphrase)
	lockTime := widgets.Caption("")
	autoLock := u.link(theme.HistoryIcon(), widgets.Column(0, widgets.Strong("Automatic lock"), lockTime),
		func() { u.open(u.lockTimes()) })
	widgets.Show(autoLock, u.view.LockMinutes > 0)
	s := u.tabbed(settingsTab, header(nil, "Settings"), scrolling(
		row(theme.MediaVideoIcon(), "Camera",
			either(byTouch(), "In your hand, or in a stand", "Choose which one scans"), u.cameras),
		row(heartIcon, "Heart rate strap", "Connect one, or try it out", u.strapPage),
		autoLock,
		passphrase,
		row(theme.HelpIcon(), "Good to know", "Limits, and a lost phone", u.help),
		u.secondary("Lock now", u.lock).with(lockIcon)))
	s.update = func(v phone.View) { lockTime.Set("After " + countMinutes(v.LockMinutes) + " without a touch") }
	return s
}

func explained(title, text string) fyne.CanvasObject {
	caption := widgets.Caption("")
	caption.SetOrHide(text)
	return widgets.Column(0, widgets.Strong(title), caption)
}

type cameraChoice struct{ id, title, text string }

func (u *ui) cameras() *screen {
	var choices []cameraChoice
	for _, id := range []string{camera.Back, camera.Front} {
		choices = append(choices, cameraChoice{id, phonewords.Cameras[id].Title, phonewords.Cameras[id].Text})
	}
	if !byTouch() {
		choices = []cameraChoice{{"", "Automatic", "The first camera that works"}}
		var devices []camera.Device
		widgets.Go(func() (err error) {
			devices, err = camera.Devices()
			return err
		}, func(err error) {
			for _, device := range devices {
				choices = append(choices, cameraChoice{id: device.ID, title: payload.Escape(device.Name)})
			}
			u.report(err)
		})
	}
	list := widgets.NewSlot()
	s := u.page("Camera", scrolling(widgets.Card(list)))
	s.update = func(v phone.View) {
		refill(list, []any{v.Camera, len(choices)}, 8, func() (rows []fyne.CanvasObject) {
			for i, c := range choices {
				picked := c.id == v.Camera || i == 0 && v.Camera == ""
				rows = append(rows, u.radio(explained(c.title, c.text), picked,
					func() { u.report(u.phone.SetCamera(c.id)) }).Container)
			}
			return rows
		})
	}
	return s
}

func (u *ui) help() *screen {
	var cards []fyne.CanvasObject
	for _, topic := range phonewords.Help {
		texts := widgets.Column(widgets.Tight, widgets.Strong(topic.Title), widgets.Body(topic.Text))
		cards = append(cards, widgets.Card(texts))
	}
	return u.page("Good to know", scrolling(cards...))
}
