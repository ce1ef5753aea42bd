package apps_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestAnOutcomeThatCouldNotBePrintedIsNotPaidAgainBlindly(t *testing.T) {
	t.Parallel()
	d := apps.Ready(t, bin)
	d.WriteRoute("wire", `title = "Wire"
program = "sh"
args = ["-c", "echo booked; exit 28"]
reconcile = ["true"]
amount = "amount"
currency = "EUR"
field = [{ name = "amount", type = "money" }]
`)
	d.Must("same-user", "allow")
	d.Ticket("local", "wire", "pay")
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("needs /dev/full")
	}
	unheard := d.Command("pulse-qr-agent")
	unheard.Path, unheard.Args = "/bin/sh", []string{"sh", "-c", "pulse-qr-agent request pay to=Bo amount=2 >/dev/full"}
	request := apps.Start(t, unheard)
	d.Answer("Bo", "approve")
	request.Exits(client.Unknown.ExitCode())
	d.Phone.Says("ALLOW")
	d.Dismiss()
	refusal := d.Start("request", "pay", "to=Bo", "amount=2.00").Exits(client.Refused.ExitCode())
	id := regexp.MustCompile(`pulse-qr-agent result (\w+)`).FindStringSubmatch(refusal)[1]
	expect(t, d.Must("request", "pay", "to=Bo", "amount=2", "--id", id), "2.00 USD to Bo", "this is a replay")

	request = d.Start("request", "wire", "amount=7", "--id", "w")
	d.Answer("7.00 EUR", "approve")
	expect(t, request.Exits(client.Unknown.ExitCode()), "pulse-qr-agent reconcile w")
	d.Phone.Says("UNKNOWN")
	d.Dismiss()
	expect(t, d.Start("request", "wire", "amount=7", "--json").Exits(client.Refused.ExitCode()),
		`"remedy":{"do":"reconcile","id":"w"}`)
	request = d.Start("request", "wire", "amount=7", "--id", "w2")
	d.Phone.Says("may already have been paid")

	d.Must("stop")
	request.Exits(client.Stopped.ExitCode())
	d.Start("reconcile", "w").Exits(client.Stopped.ExitCode())
	expect(t, d.Must("reconcile", "w", "--operator"), "took effect")
	expect(t, d.Start("result", "w", "--json").Exits(client.Unknown.ExitCode()), `"found":"ALLOW"`)
	expect(t, d.Must("log"), "NOT-RECONCILED", "for the operator")
	d.Must("log", "verify")
}
