package phoneui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/mobile"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// withReason puts the way to a reason beside the plain Deny, which stays one tap.
func (u *ui) withReason(deny *button, act pulse.Hash) fyne.CanvasObject {
	return widgets.Row(8, widgets.Grow(deny), u.secondary("Say why not…", func() { u.open(u.reasonPage(act)) }))
}

func (u *ui) reasonPage(act pulse.Hash) *screen {
	deny := func(reason string) error {
		err := u.phone.DenyBecause(act, reason)
		if err == nil {
			u.detour = nil
		}
		return err
	}
	parts := []fyne.CanvasObject{widgets.Body("The delegate is told your reason.").Toned(widgets.Muted)}
	for _, reason := range phone.DenialReasons {
		label := strings.TrimSuffix(widgets.Sentence(reason), ".")
		parts = append(parts, u.secondary(label, u.deliberate(func() error { return deny(reason) })))
	}
	typed := u.entry(mobile.SingleLineKeyboard, "")
	withWords := u.deliberate(func() error { return deny(typed.Text) })
	parts = append(parts, labelled("Or a few words of your own", typed))
	s := u.page("Deny, because", scrolling(parts...), u.primary("Deny with these words", withWords))
	s.enter = withWords
	return s
}
