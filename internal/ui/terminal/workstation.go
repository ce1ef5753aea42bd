package terminal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Workstation shows a workstation and takes the operator's commands, until ctx
// ends, the operator quits, or done (if given) says so of a status.
func Workstation(ctx context.Context, console operator.Console, mirror string, done func(operator.Status) bool) error {
	ctx, quit := context.WithCancel(ctx)
	return app[operator.Status]{
		views: func(yield func(operator.Status) bool) {
			for status := range console.Watch(ctx) {
				if !yield(status) || done != nil && done(status) {
					return
				}
			}
		},
		draw: workstationPage, mirror: mirror,
		obey: func(shown operator.Status, words []string) error {
			command, err := operatorCommand(shown, words)
			if err == nil {
				_, err = console.Do(command)
			}
			return err
		},
	}.run(ctx, quit, Stdin)
}

func operatorCommand(shown operator.Status, words []string) (operator.Command, error) {
	switch verb := operator.Verb(strings.ToLower(words[0])); {
	case qrwire.Ours(words[0]):
		return operator.Command{Verb: operator.Typed, Name: words[0]}, nil
	case isYes(words[0]) && shown.PairingCode != "":
		return operator.Command{Verb: operator.Confirm, Name: shown.PairingCode}, nil
	case verb == "no":
		return operator.Command{Verb: operator.Cancel}, nil
	case verb == operator.Propose && len(words) > 1:
		return operator.Command{Verb: verb, Name: words[1], Routes: words[2:]}, nil
	case verb == operator.Propose, verb == operator.Pair, verb == operator.Cancel, verb == operator.Stop, verb == operator.Resume, verb == operator.Listen:
		return operator.Command{Verb: verb}, nil
	}
	return operator.Command{}, errors.New("type one of: pair, ticket [DELEGATE [ROUTE...]], listen, stop, resume, cancel, quit")
}

func workstationPage(s operator.Status) page {
	pg := page{frame: s.Frame.Code()}
	pg.say("Pulse QR: %s (%s)", s.Name, s.Phase)
	pg.warn(s.Fault)
	pg.warn(s.Camera.Error)
	switch {
	case s.Phase == workstation.NotSetUp:
		pg.warn(workstation.ErrNotSetUp.Error())
	case s.Phase == workstation.Locked:
		pg.say("Requests are refused until you run: pulse-qr-agent unlock")
	case s.Phase == workstation.Unpaired:
		pg.say("No phone is paired. Open Pulse QR on the phone, and type: pair")
	case s.PairingCode != "":
		pg.say("Does the phone show this same code?\n\n    %s\n\nType yes if all six groups match, and no if not.", s.PairingCode)
	case s.Phase == workstation.Pairing:
		pg.say("Scan this code with the phone, then show the phone's code to the camera.")
	case s.Act != nil:
		pg.say("WAITING FOR THE OWNER: %s asks for %s (%s)", s.Act.Delegate, s.Act.Route, s.Act.Title)
		var fields page
		for _, field := range s.Act.Fields {
			fields.field(field.Label, field.Text)
		}
		pg.details(fields.body)
		pg.footer = fmt.Sprintf("%s, %s, %d s left. ", s.Act.State, mode(s.Act.Heartbeat), s.Act.SecondsLeft)
	case s.ProposedFor != "":
		pg.say("A ticket for %s: scan this code with the phone, grant it there, then show the phone's code to the camera.", s.ProposedFor)
	default:
		pg.details(overview(s))
		pg.footer = "ticket, listen, stop, resume, quit "
	}
	if s.Camera.Need > 0 {
		pg.footer += fmt.Sprintf("Read %d of %d. ", s.Camera.Have, s.Camera.Need)
	}
	if s.Camera.Advice != "" {
		pg.footer += s.Camera.Advice + " "
	}
	pg.warn(s.Notice)
	return pg
}

// Describe words a status in full, for the status command.
func Describe(s operator.Status) string {
	pg := page{}
	pg.say("%s: %s", s.Name, s.Phase)
	pg.warn(s.Fault)
	pg.warn(s.Camera.Error)
	if s.Act != nil {
		pg.say("Waiting for the owner: %s asks for %s, %d s left; %d more queued", s.Act.Delegate, s.Act.Route, s.Act.SecondsLeft, s.Queued)
	}
	pg.body = append(pg.body, overview(s)...)
	if len(s.Routes) > 0 {
		pg.say("Executor key: %s", s.Executor)
	}
	return strings.Join(pg.body, "\n")
}

func overview(s operator.Status) []string {
	var pg page
	if s.Running > 0 {
		pg.say("Approved and running: %d", s.Running)
	}
	if s.Last != nil {
		pg.say("Last: %s %s", s.Last.Outcome, s.Last.Summary)
	}
	for _, d := range s.Delegates {
		t := d.Ticket
		if t == nil {
			pg.say("Delegate %s: no ticket in use", d.Name)
			continue
		}
		pg.say("Delegate %s: %s, %s, %d uses left, until %s. %s", d.Name, t.State, mode(t.Heartbeat), t.UsesLeft, t.ExpiresAt.Local().Format(time.DateTime), t.Warning)
		for _, budget := range t.Budgets {
			pg.say("  %s", strings.TrimSuffix(budget.Route+": "+budget.Shown, ": "))
		}
	}
	for _, r := range s.Routes {
		if r.Problem != "" {
			pg.say("! route %s: %s", r.Name, payload.Escape(r.Problem))
		}
	}
	for _, problem := range s.RouteProblems {
		pg.warn(problem)
	}
	if s.AllowSameUser {
		pg.say("! Delegates that run as the gate's own OS user may use real routes, and could take the credentials.")
	}
	return pg.body
}

func mode(heartbeat bool) string {
	if heartbeat {
		return "HEARTBEAT"
	}
	return "PULSE ONLY"
}
