package delegateserver

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// errNotRead stands for values that were not read because the workstation has
// a better reason to refuse. It shows only if that reason has just gone away.
var errNotRead = errors.New("the gate's set-up changed during the request; ask again")

// request passes even a hopeless request on, so that its refusal is logged.
func (c *caller) request(ctx context.Context, withdraw func(), enrolled bool) {
	signatures := make(chan pulse.Request, 1)
	ask := workstation.Ask{
		Delegate: c.Key, SharesUser: c.sharesUser(), ID: c.ID, Route: c.Route, Invalid: errNotRead,
		Progress: func(_ string, stage workstation.Stage) { _ = c.tell(wire.Event{Stage: string(stage)}) },
		Sign: func(ctx context.Context, challenge pulse.Challenge) (pulse.Request, error) {
			if err := c.tell(wire.Event{Challenge: &challenge}); err != nil {
				return pulse.Request{}, err
			}
			select {
			case signed := <-signatures:
				return signed, nil
			case <-ctx.Done():
				return pulse.Request{}, ctx.Err()
			}
		},
	}
	if enrolled {
		routes, _ := c.station.Routes()
		if asked := workstation.FindRoute(routes, c.Route); asked != nil {
			var values wire.Values
			if c.tell(wire.Event{Form: asked.Form.Encode()}) != nil || c.Receive(&values, wire.LongLine) != nil {
				return // it never became a request
			}
			ask.Args, ask.Invalid = values.Args, c.stage(asked.Form, values.Args, &ask.Files)
		}
	}
	if ask.Invalid == nil {
		c.watch(withdraw, signatures)
	}
	c.reply(c.station.Request(ctx, ask))
}

// stage takes the gate's own copy of each file, and describes it in args.
func (c *caller) stage(form payload.Form, args []payload.Arg, files *route.Files) error {
	if !slices.ContainsFunc(args, form.IsFile) {
		return nil
	}
	// Stand-ins first, so that a typing mistake does not cost a long copy.
	for i, arg := range args {
		if field, _ := form.Field(arg.Name); form.IsFile(arg) {
			args[i].File = &payload.FileInfo{Name: arg.Value, Size: field.Min}
		}
	}
	_, err := form.Compose(args)
	for i, arg := range args {
		if field, _ := form.Field(arg.Name); err == nil && arg.File != nil {
			args[i], err = c.station.Spool.Stage(files, field, arg.Value, patient{c, c.ReceiveFile()})
		}
	}
	return err
}

// patient lets a file take any time, so long as it keeps coming.
type patient struct {
	caller *caller
	file   io.Reader
}

func (p patient) Read(into []byte) (int, error) {
	_ = p.caller.SetReadDeadline(time.Now().Add(patience))
	return p.file.Read(into)
}
