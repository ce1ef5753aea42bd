package phoneui

import (
	"github.com/pulse-qr/pulse-qr/internal/ui/phonewords"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// compare asks whether the workstation shows the same six groups. No key answers it.
func (u *ui) compare() *screen {
	pairing := u.view.Pairing
	half := len(pairing.Code) / 2
	groups := widgets.Title(pairing.Code[:half] + "\n" + pairing.Code[half+1:]).Mono().Centered()
	body := scrolling(
		widgets.Body(widgets.Legible(pairing.Workstation)+phonewords.SameGroups),
		widgets.Card(groups),
		widgets.Caption("Pairing as: "+u.view.Kind),
		widgets.Body(phonewords.GroupsDiffer).Toned(widgets.Muted),
		banner(widgets.Warn, pairing.Warning))
	match := u.primary("The codes match", u.deliberate(func() error { return u.phone.ConfirmPairing(pairing.Code) }))
	s := frame(header(u.closer(), "Pair this phone?"), body, match, u.secondary("They differ", u.dismiss))
	s.back = u.dismiss
	return s
}
