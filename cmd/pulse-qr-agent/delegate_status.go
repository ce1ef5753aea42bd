package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/ui/launch"
	"github.com/pulse-qr/pulse-qr/internal/workstation/doctor"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
)

// isDelegate reports whether status and doctor are run by a delegate: someone
// who has no workstation, but has a key or a gate to ask.
func (f delegateFlags) isDelegate(h *home) bool {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	stateFlag := h.State != "" && h.State != os.Getenv("PULSE_QR_STATE")
	isSetUp := exists(filepath.Join(h.dir(), statedir.Keys)) || exists(filepath.Join(h.dir(), statedir.Database))
	switch {
	case f.Key != "" || f.Socket != "":
		return true
	case stateFlag || isSetUp:
		return false
	}
	if _, err := h.running().Do(operator.GetStatus{}); err == nil {
		return false // their own app runs, and is not set up yet
	}
	return exists(f.path()) || exists(cmp.Or(os.Getenv(wire.SocketVariable), wire.SystemSocket))
}

// delegateStatus is what `status --json` prints for a delegate.
type delegateStatus struct {
	Role string `json:"role"`
	// Connection is "ok", or the state that a request would end in.
	Connection string `json:"connection"`
	Reason     string `json:"reason,omitempty"`
	*client.Status
}

func (f delegateFlags) printStatus(asJSON bool) error {
	status, err := f.status(launch.Context())
	report := delegateStatus{Role: "delegate", Connection: "ok", Status: new(status.Report())}
	if err != nil {
		refusal := client.ResultOf(err)
		report.Connection, report.Reason, report.Status = string(refusal.State), refusal.Reason, nil
		err = errors.New(payload.EscapeMessage(err.Error())) // status exits 1, not with the state's code
	}
	if asJSON {
		return errors.Join(err, printJSONLine(report))
	}
	if err != nil {
		return err
	}
	for _, finding := range standingFindings(status) {
		fmt.Printf("%s: %s\n", finding.Topic, payload.EscapeMessage(finding.Detail))
	}
	return nil
}

func (f delegateFlags) findings() []doctor.Finding {
	gate, err := f.connect()
	if err != nil {
		return []doctor.Finding{{Topic: "Key", Level: doctor.Problem, Detail: client.ResultOf(err).Reason}}
	}
	findings := []doctor.Finding{{Topic: "Key", Level: doctor.OK, Detail: f.path()}}
	status, err := gate.Status(launch.Context())
	if err != nil {
		return append(findings, doctor.Finding{Topic: "Connection", Level: doctor.Problem, Detail: err.Error()})
	}
	return append(findings, standingFindings(status)...)
}

// standingFindings word the connection, the ticket, and each route that the ticket names.
func standingFindings(status client.Status) []doctor.Finding {
	findings := []doctor.Finding{{
		Topic: "Connection", Level: doctor.OK,
		Detail: fmt.Sprintf("%s knows this key as the delegate %s.", status.Workstation, status.Delegate),
	}, ticketFinding(status)}
	for _, route := range status.Routes {
		if route.Coverage == client.NotGranted {
			continue
		}
		finding := doctor.Finding{Topic: "Route", Level: doctor.OK, Detail: route.Name + ", available"}
		if route.Problem != "" {
			finding.Level, finding.Detail = doctor.Warning, route.Name+", not available: "+route.Problem
		} else if route.Remaining != "" {
			finding.Topic, finding.Detail = "Budget", route.Name+", "+route.Remaining+" left"
		}
		findings = append(findings, finding)
	}
	return findings
}

func ticketFinding(status client.Status) doctor.Finding {
	finding := doctor.Finding{
		Topic: "Ticket", Level: doctor.Problem,
		Fix: "The operator proposes a ticket with: pulse-qr-agent ticket " + status.Delegate,
	}
	switch ticket := status.Ticket; {
	case ticket == nil:
		finding.Detail = "This delegate has no ticket."
	case ticket.Ended != "":
		finding.Detail = "It is " + strings.ToLower(string(ticket.Ended)) + "."
	default:
		finding.Level, finding.Fix = doctor.OK, ""
		finding.Detail = fmt.Sprintf("%d of %d uses left, until %s.",
			ticket.UsesLeft, ticket.MaxUses, ticket.ExpiresAt.Local().Format("2006-01-02 15:04 MST"))
	}
	return finding
}
