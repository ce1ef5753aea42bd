package client_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver/servertest"
)

const payoutsRoute = `title = "Payouts"
program = "cat"
currency = "EUR"
amount = "amount"
budget = "100.00"
[[field]]
name = "proof"
type = "file"
optional = true
max = 10
[[line]]
name = "to"
[[line]]
name = "amount"
type = "money"
`

func TestBatchFilesAndDryRuns(t *testing.T) {
	g := servertest.Start(t, map[string]string{"payouts.toml": payoutsRoute})
	g.AllowSameUser()
	var notes string
	request := client.Request{
		Route: "payouts", BatchFile: filepath.Join(t.TempDir(), "may.csv"),
		BatchOptions: client.BatchOptions{Encoding: "windows-1252"}, Note: func(note string) { notes += note },
	}
	g.Check(os.WriteFile(request.BatchFile, []byte("To;Amount;Notes\nJos\xe9;90;x\nBo;20,5\nSumme;110,5\n"), 0o600))
	preview, err := g.Client.DryRun(t.Context(), request)
	if err != nil || preview.Amount != "110.50 EUR" || preview.Batch[0][0].Text != "José" ||
		!strings.Contains(preview.Problem, "100.00 EUR left") || !strings.Contains(notes, "line 4") {
		t.Errorf("got %+v with notes %q, %v", preview, notes, err)
	}

	request.Values = map[string]string{"proof": request.BatchFile}
	result, _ := g.Client.Request(t.Context(), request)
	if result.State != client.Refused || !strings.Contains(result.Reason, "proof is 46 bytes") {
		t.Errorf("an oversized file gives %+v", result)
	}
}
