package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"github.com/pulse-qr/pulse-qr/client"
)

// words are a command line, byte for byte. kong's own lists would mend bytes that are not UTF-8.
type words []string

func (w *words) Decode(ctx *kong.DecodeContext) error { //nolint:unparam // kong's signature
	for !ctx.Scan.Peek().IsEOL() {
		*w = append(*w, ctx.Scan.Pop().String())
	}
	if len(*w) > 0 && (*w)[0] == "--" {
		*w = (*w)[1:]
	}
	return nil
}

// exitStatus ends this command with another program's status, and says nothing.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

type execCommand struct {
	askFlags
	Route   string `arg:"" help:"A route with an [exec] table."`
	Command words  `arg:"" passthrough:"partial" help:"The program and its arguments, after --."`
}

// The gate's own outcomes take the statuses that env and ssh use, as few commands do.
const (
	statusNotRun  = 125
	statusUnknown = 255
)

func (execCommand) Help() string {
	return `Example: pulse-qr-agent exec prod -- systemctl restart api

No shell reads the arguments, and the command gets no standard input.
Exit status: the command's own; 125 if this call ran nothing; 255 if the command's end is not known.`
}

func (c execCommand) Run() error {
	err := c.ask(c.Route, func(request *client.Request) error {
		request.Command = append([]string{}, c.Command...)
		return nil
	})
	ending, isOutcome := errors.AsType[*client.StateError](err)
	switch {
	case !isOutcome:
		return err
	case ending.State == client.Failed && c.printed.ExitCode > 0:
		if c.printed.Replay {
			fmt.Fprintln(os.Stderr, ending.Reason)
		}
		return exitStatus(c.printed.ExitCode)
	}
	fmt.Fprintln(os.Stderr, "pulse-qr-agent:", err)
	if ending.State.Dispatched() || ending.State == client.Pending {
		return exitStatus(statusUnknown)
	}
	return exitStatus(statusNotRun)
}
