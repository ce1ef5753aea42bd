package workstationui

import (
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
)

// controls say where the window takes each step, and what to call the step after an error's reason.
var controls = map[remedy.Action]struct{ verb, button, place string }{
	remedy.SetUp:           {"set it up", "Continue", "on the first screen"},
	remedy.Unlock:          {"unlock it", "Unlock", "on the lock screen"},
	remedy.Pair:            {"pair one", "Start pairing", "under Now"},
	remedy.Unpair:          {"replace it", "Replace the phone…", "under Settings"},
	remedy.Resume:          {"go on", "Resume", "under Now"},
	remedy.ProposeTicket:   {"propose a ticket", "Get a ticket…", "under Tickets"},
	remedy.AmendTicket:     {"propose that", "Amend…", "under Tickets"},
	remedy.AddDelegate:     {"add it", "Add a delegate…", "under Tickets"},
	remedy.AddDelegateUser: {"add one", "Add a delegate…", "under Tickets"},
	remedy.SeparateUsers:   {"run it as another user, or accept the risk", "Allow real routes…", "under Settings"},
	remedy.DenySameUser:    {"refuse them", "Refuse real routes", "under Settings"},
	remedy.AllowBrowser:    {"accept the risk", "Trust this browser…", "under Settings"},
	remedy.CheckRoutes:     {"find it", "Read again", "under Routes"},
	remedy.SetSecret:       {"set it", "Set…", "under Routes"},
	remedy.ChooseCamera:    {"choose another", "Choose", "under Settings"},
	remedy.ResetClock:      {"end every ticket and reset it", "Reset the clock…", "under Settings"},
}

// means names the button that takes a step, or the command if the window has no button for it.
func means(step remedy.Step) string {
	control, ok := controls[step.Action]
	if !ok {
		return "with: " + step.Shell()
	}
	return "with “" + control.button + "” " + control.place
}

// explain words an error for someone at the window. It is empty for nil.
func explain(err error) string {
	if err == nil {
		return ""
	}
	reason, step := remedy.Split(err)
	control, ok := controls[step.Action]
	if !ok {
		return widgets.Problem(err)
	}
	return widgets.Reason(reason + "; " + control.verb + " " + means(step))
}
