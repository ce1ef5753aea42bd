// Command pulse-qr-conformance tests an implementation of the inspection contract.
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pulse-qr/pulse-qr/conformance"
)

type options struct {
	Report   string               `type:"path" placeholder:"FILE" help:"Write the report here, as JSON."`
	Fixtures kong.FileContentFlag `placeholder:"FILE" help:"Use these JSON Lines in place of the kit's fixtures."`
	Timeout  time.Duration        `default:"1m" help:"How long the whole run may take."`
	Command  []string             `arg:"" help:"The implementation and its arguments, after --."`
}

func (o *options) Run() error {
	if o.Fixtures == nil {
		o.Fixtures = conformance.Fixtures
	}
	ctx, cancel := context.WithTimeout(context.Background(), o.Timeout)
	defer cancel()
	report, err := conformance.Run(ctx, o.Fixtures, o.Command, os.Stderr)
	if err != nil {
		return err
	}
	for _, result := range report.Results {
		if result.State != result.Expect && result.State != "" {
			fmt.Printf("%q: want %q, got %q: %q\n", result.Name, result.Expect, result.State, result.Reason)
		}
	}
	fmt.Printf("%d of %d fixtures agree; %d wrongly LIVE\n", report.Agreed, report.Total, report.WronglyLive)
	if o.Report != "" {
		text, err := json.Marshal(report, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
		if err == nil {
			err = os.WriteFile(o.Report, append(text, '\n'), 0o644)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case report.Problem != "":
		return fmt.Errorf("%s does not conform: %s", o.Command[0], report.Problem)
	case !report.Conforms:
		return fmt.Errorf("%s does not conform", o.Command[0])
	}
	return nil
}

func main() {
	parser := kong.Parse(&options{},
		kong.Description("Tests an implementation of the inspection contract. It never authorises an act."))
	parser.FatalIfErrorf(parser.Run())
}
