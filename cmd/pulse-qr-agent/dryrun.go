package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/launch"
)

// dryRunReport has no state, so that no script takes it for an act that ran.
type dryRunReport struct {
	DryRun  bool                `json:"dryRun"`
	Amount  string              `json:"amount,omitempty"`
	Problem string              `json:"problem,omitempty"`
	Fields  map[string]string   `json:"fields"`
	Lines   []map[string]string `json:"lines,omitempty"`
}

func (c requestCommand) dryRun() error { return c.printPreview(c.preview()) }

func (c requestCommand) printPreview(preview client.Preview, err error) error {
	if err != nil {
		result := client.ResultOf(err)
		if c.JSON {
			_ = printJSONLine(result.Report()) // the exit status says the same
		}
		result.Reason = payload.EscapeMessage(result.Reason)
		return result.Err()
	}
	if c.JSON {
		report := dryRunReport{true, preview.Amount, preview.Problem, byLabel(preview.Lines), nil}
		for _, line := range preview.Batch {
			report.Lines = append(report.Lines, byLabel(line))
		}
		return printJSONLine(report)
	}
	printAct(preview.Lines, preview.Batch)
	if preview.Problem != "" {
		fmt.Fprintln(os.Stderr, "The gate would refuse it now:", payload.EscapeMessage(preview.Problem))
	}
	fmt.Fprintln(os.Stderr, "This was a dry run: the owner was not asked.")
	return nil
}

func (c requestCommand) preview() (client.Preview, error) {
	request, err := c.request(c.Route, c.fill)
	if err != nil {
		return client.Preview{}, &client.StateError{State: client.Refused, Reason: err.Error()}
	}
	return c.previewOf(request)
}

func (c requestCommand) previewOf(request client.Request) (client.Preview, error) {
	gate, err := c.connect()
	if err != nil {
		return client.Preview{}, err
	}
	return gate.DryRun(launch.Context(), request)
}

func byLabel(lines []payload.Line) map[string]string {
	texts := map[string]string{}
	for _, line := range lines {
		texts[line.Label] = line.Text
	}
	return texts
}

func printAct(fields []payload.Line, batch [][]payload.Line) {
	var text strings.Builder
	for i, lines := range append([][]payload.Line{fields}, batch...) {
		if i > 0 {
			fmt.Fprintf(&text, "  Line %d\n", i)
		}
		for _, line := range lines {
			fmt.Fprintf(&text, "    %s: %s\n", line.Label, strings.ReplaceAll(line.Text, "\n", "\n      "))
		}
	}
	fmt.Print("The phone would show:\n", text.String())
}
