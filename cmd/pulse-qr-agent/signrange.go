package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/delegate/gitrepo"
	"github.com/pulse-qr/pulse-qr/internal/ui/launch"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/signing"
)

type signRangeCommand struct {
	delegateFlags
	Range string `arg:"" help:"Such as main..HEAD, or just main. The branch at its end is moved to the signed commits."`
	Root  bool   `help:"Sign all of a branch, from its first commit. Name the branch in place of a range."`
}

func (c signRangeCommand) Run() error {
	base, tip, isRange := strings.Cut(strings.TrimSpace(c.Range), "..")
	switch {
	case strings.HasPrefix(tip, "."), c.Root && isRange, !c.Root && base == "":
		return errors.New("give a range such as main..HEAD, or --root and a branch")
	case c.Root:
		base, tip = "", base
	}
	repository := gitrepo.Open()
	defer repository.Close()
	commits, err := repository.Range(base, cmp.Or(tip, "HEAD"))
	switch {
	case err != nil:
		return err
	case len(commits.IDs) == 0:
		_, err = fmt.Println("That range has no commits, so there is nothing to sign.")
		return err
	case len(commits.IDs) > signing.MaxRange:
		return fmt.Errorf("that range has %d commits, and one act signs up to %d", len(commits.IDs), signing.MaxRange)
	}
	gate, err := c.connect()
	if err != nil {
		return err
	}
	result, err := gate.Request(launch.Context(), client.Request{
		Route: signing.RangeName, Values: map[string]string{"commits": commits.Text()},
		Attach: repository.Answer, Progress: tellWaiting,
	})
	if err != nil {
		return err
	}
	signed, err := repository.ApplySignatures(commits, result.Output)
	if err == nil {
		_, err = fmt.Printf("Signed %s. %s is now at %s.\n", english.Plural(len(commits.IDs), "commit", ""),
			strings.TrimPrefix(commits.Ref, "refs/heads/"), signed.Short())
	}
	return err
}
