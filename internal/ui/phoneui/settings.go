package phoneui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/phone"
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
	choices := []cameraChoice{
		{camera.Back, "In your hand", "The back camera scans. After you approve, turn the phone to the webcam."},
		{camera.Front, "In a stand", "The front camera scans, so nothing is turned. " +
			"Stand the phone where it sees the monitor and the webcam sees it. The screen stays on."},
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
	topic := func(title, text string) fyne.CanvasObject {
		return widgets.Card(widgets.Column(widgets.Tight, widgets.Strong(title), widgets.Body(text)))
	}
	return u.page("Good to know", scrolling(
		topic("One approval, one act", "An approval covers exactly what you read, once. "+
			"ALLOW means that the workstation's gate let it through. It is not legal authority."),
		topic("What a scan proves", "A scan proves neither presence nor distance: "+
			"a code can be filmed and passed on. Approve only what you expect."),
		topic("PULSE ONLY", "The ticket asks for no heartbeat. "+
			"Each approval still needs this phone's signed pulse, which lasts five seconds."),
		topic("If you lose this phone",
			"Replace the phone on each workstation. That ends every ticket, and keeps its routes and history.")))
}
