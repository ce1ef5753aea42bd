package main

import (
	"errors"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/ui/launch"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal/workstationterm"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
)

type pairCommand struct{}

func (pairCommand) Run(h *home) error {
	end, err := ceremony(h, operator.Pair{})
	switch {
	case err != nil:
		return err
	case end.Phase != workstation.Ready:
		return errors.New("no phone was paired")
	case end.Last.Outcome != outcome.Enrolled:
		return report(nil, "Paired. Propose a ticket with: pulse-qr-agent ticket")
	}
	return report(nil, "Paired, with a ticket for the practice route. Try: pulse-qr-agent request pay to=Me amount=1")
}

type ticketCommand struct {
	Delegate string   `arg:"" optional:"" help:"Needed only if there are several."`
	Routes   []string `arg:"" optional:"" help:"The routes to propose; all if left out. With --amend, those to add."`
	Amend    bool     `help:"Keep the present ticket's routes, end date and spending, and take in changed routes."`
}

func (c *ticketCommand) Run(h *home) error {
	before, err := h.running().Do(operator.GetStatus{})
	if err != nil {
		return err
	}
	after, err := ceremony(h, operator.Propose{Delegate: c.Delegate, Routes: c.Routes, Amend: c.Amend})
	if err != nil {
		return err
	}
	held := map[string]operator.Ticket{}
	for _, d := range before.Delegates {
		if d.Ticket != nil {
			held[d.Name] = *d.Ticket
		}
	}
	for _, d := range after.Delegates {
		if d.Ticket != nil && d.Ticket.Hash != held[d.Name].Hash {
			return report(nil, "Delegate "+d.Name+" has its ticket.")
		}
	}
	return errors.New("no ticket was granted")
}

// ceremony starts a pairing or a proposal, and shows it here until it is over.
func ceremony(h *home, start operator.Command) (last operator.Status, err error) {
	last, err = h.running().Do(start)
	if err != nil {
		return last, err
	}
	over := func(status operator.Status) bool {
		last = status
		return status.Phase != workstation.Pairing && status.ProposedFor == ""
	}
	err = workstationterm.Run(launch.Context(), h.running(), "", over)
	if !over(last) {
		_, _ = h.running().Do(operator.Cancel{}) // it fails only if the app has closed, which cancels too
	}
	return last, err
}

type unpairCommand struct{}

func (unpairCommand) Run(h *home) error {
	passphrase, err := h.askOnce()
	if err != nil {
		return err
	}
	return h.tell(operator.Unpair{Passphrase: passphrase},
		"Unpaired. Every ticket has ended; routes and history are kept. Pair the new phone with: pulse-qr-agent pair")
}
