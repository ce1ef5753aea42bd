package workstationui

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// A task is what the Now page asks of the operator. It is built anew when its key changes.
type task struct {
	key    any
	tone   widgets.Tone
	status string
	build  func() fyne.CanvasObject
	// act follows what build gives.
	act     payload.Act
	actions []action
	// hint stays in view below a task that may scroll.
	hint string
}

// An action is a button. Enter presses the primary one.
type action struct {
	label   string
	primary bool
	do      func()
}

func buttons(actions []action) fyne.CanvasObject {
	row := widgets.Row(widgets.Gap)
	for _, a := range actions {
		if button := widgets.NewButton(a.label, nil, a.do); a.primary {
			row.Add(widgets.Grow(button.As(widget.HighImportance)))
		} else {
			row.Add(button)
		}
	}
	return row
}

// says is a task of a title, a text and any numbered steps.
func says(tone widgets.Tone, status, title, text string, steps ...string) task {
	return task{key: title + text, tone: tone, status: status, build: func() fyne.CanvasObject {
		column := widgets.Column(10, widgets.Title(title))
		if text != "" {
			column.Add(widgets.Body(text).Toned(widgets.Muted))
		}
		for i, step := range steps {
			number := widgets.Strong(fmt.Sprintf("%d. ", i+1)).Toned(widgets.Accent).Unwrapped()
			column.Add(container.NewBorder(nil, nil, number, nil, widgets.Body(step)))
		}
		return column
	}}
}

func (t task) offers(actions ...action) task {
	t.actions = actions
	return t
}

func (u *ui) taskOf(v workstation.View) task {
	cancel := action{label: "Cancel", do: func() { u.do(u.w.Cancel) }}
	const showIt = "Turn the phone round, and hold its code up to this computer's camera."
	switch {
	case v.Phase == workstation.Unpaired:
		return says(widgets.Accent, "Not paired", "Pair your phone",
			"The phone is where you read and approve each act. It needs no network: the two talk by QR codes alone.").
			offers(action{"Start pairing", true, func() { u.do(u.w.StartPairing) }})
	case v.PairingCode != "":
		t := says(widgets.Accent, "Pairing", "Do the codes match?",
			"Compare all six groups with the phone's, then confirm on both. If any differs, another device answered: start again.")
		t.key, t.hint = v.PairingCode, "From the keyboard, "+modifier()+"Enter confirms."
		return t.offers(action{"The codes match", true, func() { u.do(func() error { return u.w.ConfirmPairing(v.PairingCode) }) }},
			action{label: "They differ", do: cancel.do})
	case v.Phase == workstation.Pairing:
		return says(widgets.Accent, "Pairing", "Pair your phone", "", "Open Pulse QR on the phone, and point it at this code.", showIt).offers(cancel)
	case v.Phase == workstation.Stopped:
		return says(widgets.Bad, "Stopped", "The gate is stopped",
			"Every request is refused until you resume. Tickets are kept. An act that was already dispatched cannot be undone.").
			offers(action{"Resume", true, func() { u.do(u.w.Resume) }})
	case v.WrongClock:
		return says(widgets.Bad, "Failing closed", "The clock has gone back",
			"It is earlier than the gate last saw it, so every request is refused. Nothing is lost.").
			offers(action{"Mend the clock…", true, func() { u.open(u.clockSheet()) }})
	case v.Act != nil:
		return actTask(v.Act, v.Stage)
	case v.Proposal != nil:
		return says(widgets.Accent, "New ticket", "A ticket for "+v.Proposal.DelegateName,
			"It lets this delegate ask on these routes: "+routeNames(v.Proposal.Scope)+". Each act still needs your approval.",
			"Point the phone at this code, and set the limits there.", showIt).offers(cancel)
	case v.Running > 0 && v.Result == nil:
		return says(widgets.Accent, "Running", "Approved, and under way", "The outcome will show here, and in History.")
	case v.Result != nil:
		return resultTask(v.Result).offers(u.nextStep(v).actions...)
	case v.CameraOn && v.Stage == "":
		return says(widgets.Accent, "Scanning", "Show the phone's code", "For a revoke:",
			"Hold the phone's code up to this computer's camera.", "Point the phone at this screen, so that it can show “acknowledged”.")
	}
	return u.nextStep(v)
}

func actTask(act *workstation.ActView, stage workstation.Stage) task {
	t := task{key: [2]string{act.Delegate, act.ID}, tone: widgets.Accent, status: "Waiting for the owner", act: act.Act}
	if stage == workstation.Dispatching {
		t.tone, t.status = widgets.Good, "Approval read"
	}
	t.build = func() fyne.CanvasObject {
		title := act.Delegate + " is asking"
		if act.Form.HasAmount() {
			title = act.Delegate + " asks for " + act.Form.FormatAmount(act.Act.Amount)
		}
		return widgets.Column(0, widgets.Title(title), widgets.Body(act.Form.Route+" · "+widgets.Legible(act.Form.Title)).Toned(widgets.Muted))
	}
	t.hint = "Scan and answer on the phone, then show it to the camera."
	return t
}

func resultTask(record *audit.Record) task {
	return task{key: record, tone: widgets.OutcomeTone(record.Outcome()), status: string(record.Outcome()), build: func() fyne.CanvasObject {
		column := widgets.Column(8, widgets.Title(headline(*record)))
		what := subject(*record)
		if record.Entry.Route == "" && what != "" {
			what = "For the delegate " + what
		}
		for _, line := range []*widgets.Text{widgets.Strong(what), widgets.Body(reason(*record))} {
			if line.String() != "" {
				column.Add(line)
			}
		}
		switch record.Outcome() {
		case outcome.Allow:
			column.Add(widgets.Caption(allowLimit + " The code is the receipt; scanning it is optional."))
		case outcome.TicketRevoked:
			column.Add(widgets.Body("Point the phone at this code, so that it can show “acknowledged”.").Toned(widgets.Muted))
		case outcome.Enrolled:
			column.Add(widgets.Body("The delegate may now ask. Each act still needs your approval.").Toned(widgets.Muted))
		default:
			column.Add(widgets.Caption("The code is the receipt; scanning it is optional."))
		}
		return column
	}}
}

const allowLimit = "ALLOW means that the gate permitted dispatch. It is not legal authority."

// nextStep is the task while nothing is under way: a ticket, a first act, a renewal, or rest.
func (u *ui) nextStep(v workstation.View) task {
	if len(v.Delegates) == 0 {
		return says(widgets.Accent, "Next step", "Add a delegate", "A delegate is an agent or script that may ask for acts.").
			offers(action{"Add a delegate…", true, func() { u.open(u.addDelegateSheet()) }})
	}
	if !slices.ContainsFunc(v.Delegates, func(d workstation.DelegateView) bool { return usable(d, v) }) {
		return says(widgets.Accent, "Next step", "Get a ticket", "No delegate has a ticket that it can use, so every request is refused.").
			offers(action{"Get a ticket…", true, u.chooseTicket})
	}
	for _, d := range v.Delegates {
		if d.Warning != "" {
			return says(widgets.Warn, "Running out", "Renew the ticket of "+d.Name, d.Warning).
				offers(action{"Renew the ticket…", true, func() { u.open(u.ticketSheet(d)) }})
		}
	}
	ready := says(widgets.Good, "Ready", "Ready for requests", "")
	ready.key, ready.build = [2]any{ready.key, v.Last}, func() fyne.CanvasObject {
		column := widgets.Column(10, widgets.Title("Ready for requests"))
		if !u.NoSocket {
			column.Add(widgets.Body("This window comes forward when a delegate asks. To ask from a terminal:").Toned(widgets.Muted))
			column.Add(u.command("pulse-qr-agent request pay to=Cab amount=5"))
		}
		if last := v.Last; last != nil {
			column.Add(widgets.Column(2, strut(0, widgets.Tight), widgets.Caption("Latest, "+when(last.Receipt.IssuedAt)),
				widgets.Strong(headline(*last)), widgets.Body(joined(subject(*last), reason(*last)))))
		}
		return column
	}
	for _, d := range v.Delegates {
		if !usable(d, v) || d.Name != "local" {
			continue
		}
		if _, practice := d.Lease.Terms.Ticket.Scope.Find(route.Pay); practice {
			first := d.Lease.Spent.Uses == 0
			return ready.offers(action{"Try a practice payment", first, u.practise})
		}
	}
	return ready
}

func usable(d workstation.DelegateView, v workstation.View) bool {
	return d.Lease != nil && d.Lease.Over(v.Now) == nil && !d.Lease.Spent.Exhausted(d.Lease.Terms.Ticket)
}
