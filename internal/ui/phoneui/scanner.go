package phoneui

import (
	"cmp"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/link/watcher"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/qrview"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// scanner is where the app opens.
func (u *ui) scanner() *screen {
	preview, fault := qrview.NewPreview(false), widgets.Body("").Centered()
	starting := container.NewCenter(sized(64, widget.NewIcon(theme.NewDisabledResource(scanIcon))))
	trouble := widgets.Pad(margin, widgets.Column(widgets.Gap, widgets.Grow(),
		newEmblem(widgets.Warn, theme.MediaVideoIcon()), widgets.Heading("The camera is not working").Centered(), fault,
		widgets.Caption("Scanning starts by itself once that is mended.").Centered(), widgets.Grow()))
	title, hint, progress := widgets.Heading("").Centered(), widgets.Body("").Centered(), widgets.NewBar()
	reopen := u.secondary("", func() {
		u.phone.Reopen()
		u.redraw()
	})
	attention := widgets.NewSlot()
	// The text has room reserved, so that the picture does not jump when it changes.
	words := container.NewStack(atLeast(92), widgets.Column(6, title, hint, progress, reopen))
	body := inset(widgets.Tight, 0, margin, widgets.Column(widgets.Gap,
		attention, widgets.Grow(widgets.Surface(container.NewStack(starting, preview, trouble))), words))

	stand := u.quiet("", func() { u.report(u.phone.SetCamera(either(inStand(u.view), camera.Back, camera.Front))) })
	s := u.tabbed(scanTab, header(nil, "Pulse QR", stand, u.quiet("Lock", u.lock).with(lockIcon)), body)
	s.enter = func() {
		if reopen.Visible() {
			reopen.OnTapped()
		}
	}
	guide := func() {
		v := u.view
		heading, next := nextStep(v)
		advice := cmp.Or(widgets.Sentence(v.Notice), u.sight.Advice.String())
		switch {
		case v.Need > 0:
			heading, next = fmt.Sprintf("Reading %d of %d", v.Have, v.Need), "Hold still."
		case v.SetAside && advice == "":
			heading, next = "You closed this one", ""
		}
		if v.Notice != "" {
			heading = "That code cannot be used"
		}
		title.Set(heading)
		hint.Toned(either(advice != "", widgets.Warn, widgets.Muted)).SetOrHide(cmp.Or(advice, next))
		progress.Set(widgets.Accent, float64(v.Have), float64(v.Need))
		widgets.Show(progress, v.Need > 0)
		reopen.set(when(v.SetAside && v.Need == 0, "Open it again"))
	}
	s.see = func(sight watcher.Sight) {
		preview.SetSight(sight)
		fault.Set(widgets.Problem(sight.Err))
		widgets.Show(trouble, sight.Err != nil)
		widgets.Show(starting, sight.Err == nil && sight.Preview == nil)
		guide()
	}
	mirrored := false
	s.update = func(v phone.View) {
		if facesOwner := inStand(v) || !byTouch(); facesOwner != mirrored {
			mirrored = facesOwner
			preview.SetMirrored(mirrored)
		}
		stand.set(when(byTouch(), either(inStand(v), "Use in hand", "Use a stand")))
		tone, text := mostPressing(v.Workstations)
		refill(attention, text, 8, func() []fyne.CanvasObject {
			if text == "" {
				return nil
			}
			view := u.quiet("View", func() { u.switchTo(ticketsTab) })
			return []fyne.CanvasObject{widgets.NewBanner(view).Set(tone, widgets.Legible(text))}
		})
		guide()
	}
	return s
}

func (u *ui) lock() {
	u.phone.Lock()
	u.redraw()
	u.shown.resume = nil // the owner has just locked it, so do not prompt to unlock
}

func nextStep(v phone.View) (title, text string) {
	aim := either(inStand(v), "let the front camera see its code", "point the camera at its code")
	if len(v.Workstations) == 0 {
		return "Pair with a workstation", "Start pairing on the workstation, and " + aim + "."
	}
	if newest := v.Workstations[len(v.Workstations)-1]; !newest.Paired {
		return "Waiting for the workstation", phone.NotPairedYet
	}
	for _, w := range v.Workstations {
		for _, t := range w.Tickets {
			if t.Usable() {
				return either(inStand(v), "Watching from the stand", "Ready for a request"),
					"When the workstation asks, " + aim + "."
			}
		}
	}
	return "Paired. Next, a ticket", "Have the workstation propose one, and " + aim + "."
}

// mostPressing picks the one warning about the tickets that the scanner shows.
func mostPressing(workstations []phone.WorkstationView) (widgets.Tone, string) {
	var revoke, warning string
	for _, w := range workstations {
		if w.Problem != "" {
			return widgets.Bad, "The history of " + widgets.Isolate(w.Name) + " has gone backwards."
		}
		for _, t := range w.Tickets {
			if t.Revoked && !t.Acknowledged {
				revoke = widgets.Isolate(w.Name) + " has not acknowledged a revoke."
			} else if t.Warning != "" {
				warning = t.Delegate + ": " + t.Warning
			}
		}
	}
	return widgets.Warn, cmp.Or(revoke, warning)
}
