package apps_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestAGroupRunsInOrderAndStopsAtTheFirstFailure(t *testing.T) {
	t.Parallel()
	d := apps.Ready(t, bin)
	d.WriteRoute("step", fmt.Sprintf(`program = "sh"
args = ["-c", 'cat "$1" >>%s; ! grep -q fail "$1"', "sh", "{script}"]
field = [{ name = "script", type = "file" }]
`, d.Path("ran")))
	d.Must("same-user", "allow")
	d.Ticket("local", "step", "pay")
	for _, name := range []string{"first", "fail", "last"} {
		d.Write(name, "text of "+name+"\n")
	}
	const pay = `{"route":"pay","values":{"to":"Ana","amount":12.50},"id":"p"}`
	step := func(name string) string {
		return fmt.Sprintf(`{"route":"step","values":{"script":%q},"id":%[1]q}`, name)
	}
	group := func(lines ...string) *apps.Process {
		d.Write("group", "\uFEFF"+strings.Join(lines, "\r\n\r\n"))
		return d.Start("request", "--group", "group")
	}

	// No mistake reaches the owner, or spends an id.
	for bad, words := range map[string]string{
		step("missing"):                       "act 2 of 2: script must be the path of a file",
		`{"route":"pay","values":{"to":"x"}}`: "act 2 of 2",
		`{"route":"nowhere"}`:                 "act 2 of 2",
		`{"route":"pay",`:                     "line 3 of the group",
	} {
		expect(t, group(pay, bad).Exits(client.Refused.ExitCode()), words)
	}
	if strings.Contains(d.Phone.Output(), "Ana") {
		t.Fatal("the owner was asked")
	}

	request := group(pay, step("first"), step("fail"), step("last"))
	d.Phone.Says("text of first")
	d.Answer("text of last", "approve")
	expect(t, request.Exits(client.Failed.ExitCode()), "12.50 USD to Ana",
		"3 of 4, step: FAILED", "4 of 4, step: not run")
	d.Phone.Says("Receipt from")
	d.Dismiss()

	request = group(pay, step("first"), `{"route":"pay","values":{"to":"Bo","amount":1}}`)
	d.Answer("Bo", "approve")
	expect(t, request.Exits(0), "replay", "1.00 USD to Bo")
	if ran, _ := os.ReadFile(d.Path("ran")); string(ran) != "text of first\ntext of fail\n" {
		t.Errorf("these ran: %q", ran)
	}
	d.Must("log", "verify")
}

func TestTwentyParallelRequestsTakeOneSitting(t *testing.T) {
	t.Parallel()
	d := apps.Ready(t, bin)
	d.Phone.Quit()
	var requests []*apps.Process
	for i := range 20 {
		requests = append(requests, d.Start("request", "pay", fmt.Sprint("to=Payee ", i), "amount=1"))
		d.Await("the request", func(s operator.Status) bool { return s.Act != nil && s.Queued == i })
	}
	// The picture can be a moment behind the status, and a phone keeps the list that it first read.
	for attempt := 1; ; attempt++ {
		d.StartPhone()
		d.Phone.Says("requests on")
		if strings.Contains(d.Phone.Output(), "20 requests on") {
			break
		}
		if attempt == 10 {
			t.Fatalf("the monitor never listed all twenty:\n%s", d.Phone.Output())
		}
		d.Phone.Quit()
		time.Sleep(200 * time.Millisecond)
	}
	late := d.Start("request", "pay", "to=Late", "amount=1")
	d.Phone.Says("Something else is waiting")
	d.Phone.Type("deny 2")
	d.Phone.Type("approve")
	d.Phone.Says("Receipt from")
	d.Dismiss()
	d.Answer("Late", "deny")
	late.Exits(client.Denied.ExitCode())
	requests[0].Exits(0)
	requests[1].Exits(client.Denied.ExitCode())
	expect(t, d.Phone.Output(), "Carried out: 19")
}
