//go:build unix

package delegateserver_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver/servertest"
)

// startLive asks for an act that runs a script, and approves it.
func startLive(ctx context.Context, t *testing.T, script string, r client.Request) (
	*servertest.Gate, func() client.Result,
) {
	g := servertest.Start(t, map[string]string{
		"job.toml": "program = 'sh'\nargs = ['job.sh']\nsecrets = ['TOKEN']",
		"job.sh":   "hold() { until [ -e go ]; do sleep 0.01; done; }\n" + script,
	})
	g.AllowSameUser()
	r.Route, r.ID = "job", "one"
	end := servertest.Go(func() client.Result {
		result, _ := g.Client.Request(ctx, r)
		return result
	})
	g.Answer(true)
	return g, end
}

func TestOutputComesAsItIsPrintedAndOnlyOnce(t *testing.T) {
	reader, writer := io.Pipe()
	var errors bytes.Buffer
	g, end := startLive(t.Context(), t, `printf 'first %.6s' "$TOKEN"; hold; echo "${TOKEN#??????} last"; echo oh >&2`,
		client.Request{Output: writer, Errors: &errors})
	first := make([]byte, 1)
	_, err := io.ReadFull(reader, first)
	g.Check(err)
	g.Check(os.WriteFile(g.RouteFile("go"), nil, 0o600))
	rest := servertest.Go(func() []byte {
		rest, _ := io.ReadAll(reader)
		return rest
	})
	result := end()
	writer.Close()
	const want = "first [secret] last\n"
	got := string(first) + string(rest())
	if got != want || string(result.Output) != want || errors.String() != "oh\n" {
		t.Errorf("written %q and %q, and the result has %q", got, &errors, result.Output)
	}

	var replayed bytes.Buffer
	_, err = g.Client.Request(t.Context(), client.Request{Route: "job", ID: "one", Output: &replayed})
	if err != nil || replayed.String() != want {
		t.Errorf("the replay wrote %q: %v", &replayed, err)
	}
}

func awaitAllow(g *servertest.Gate) {
	g.Await(func(workstation.View) bool {
		reply, _ := g.Workstation.Result(g.Delegate.Public(), "one")
		return reply.Outcome == client.Allow
	})
}

func TestAStalledReaderHoldsUpNothingAndLosesNothing(t *testing.T) {
	reader, writer := io.Pipe()
	g, end := startLive(t.Context(), t, "head -c 1000000 /dev/zero", client.Request{Output: writer})
	awaitAllow(g)
	_, err := io.ReadFull(reader, make([]byte, 1_000_000))
	g.Check(err)
	if result := end(); result.State != client.Allow || !strings.HasSuffix(string(result.Output), "cut off]\n") {
		t.Errorf("%s with %d bytes", result.State, len(result.Output))
	}
}

func TestTheActOutlivesItsReader(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	g, end := startLive(ctx, t, "hold; head -c 1000000 /dev/zero", client.Request{Output: io.Discard})
	leave()
	if result := end(); result.State != client.Pending {
		t.Fatal(result.State)
	}
	g.Check(os.WriteFile(g.RouteFile("go"), nil, 0o600))
	awaitAllow(g)
}
