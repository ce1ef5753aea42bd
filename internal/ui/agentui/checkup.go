package agentui

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/doctor"
	"github.com/pulse-qr/pulse-qr/internal/eye"
	"github.com/pulse-qr/pulse-qr/internal/operator"
	"github.com/pulse-qr/pulse-qr/internal/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/look"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

func newCheckupPage(u *ui) *page {
	var findings *[]doctor.Finding // nil while checking
	again := look.NewButton("Check again", theme.ViewRefreshIcon(), nil)
	again.OnTapped = func() {
		if again.Disabled() {
			return
		}
		var found []doctor.Finding
		findings = nil
		look.Go(func() error {
			found = u.check()
			return nil
		}, func(error) {
			findings = &found
			u.draw()
		}, again)
		u.draw()
	}
	p := u.listPage("Check-up", "The camera, the clock, permissions and the separation of users, with the fix for each.", again,
		func(workstation.View) any { return findings },
		func(workstation.View) (cards []fyne.CanvasObject) {
			if findings == nil {
				return []fyne.CanvasObject{look.NewBanner().Set(look.Accent, "Checking. The camera is on for a moment.")}
			}
			for _, f := range *findings {
				cards = append(cards, findingCard(f))
			}
			return cards
		})
	p.enter = again.OnTapped
	return p
}

func (u *ui) check() []doctor.Finding {
	subject := doctor.Subject{Dir: u.w.Dir()}
	sight := u.glance()
	subject.Status = operator.StatusOf(u.w.Views.Get(), sight)
	if sight.Preview == nil && sight.Err == nil {
		subject.Status.Camera.Error = "It gives no picture. Check that nothing else is using it."
	}
	if key, err := u.Delegate(); err == nil {
		subject.OwnDelegate = key.Public()
	}
	return doctor.Check(u.ctx, subject)
}

// glance tries the camera through the gate's own eye, so that a request never finds it busy.
func (u *ui) glance() (sight eye.Sight) {
	if !u.w.Views.Get().CameraOn && u.w.Look(true) == nil {
		defer u.w.Look(false) //nolint:errcheck // it fails only if locked, which also turns the camera off
	}
	ctx, cancel := context.WithTimeout(u.ctx, 5*time.Second)
	defer cancel()
	for sight = range u.w.Eye.Sights.Watch(ctx) {
		if sight.Preview != nil || sight.Err != nil {
			break
		}
	}
	return sight
}

func findingCard(f doctor.Finding) fyne.CanvasObject {
	badge := look.NewBadge().Set(look.Good, "Good")
	switch f.Level {
	case doctor.Warning:
		badge.Set(look.Warn, "Warning")
	case doctor.Problem:
		badge.Set(look.Bad, "Problem")
	}
	column := look.Column(8, setting(f.Topic, look.Reason(f.Detail), badge))
	if f.Fix != "" {
		column.Add(look.Well(look.Pad(look.Tight, look.Field("To fix it", payload.EscapeMessage(f.Fix)))))
	}
	return look.SlimCard(column)
}
