package mcpserver

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/client"
)

func TestTheLargestBatchFitsInAnAnswerWithEveryLineNamed(t *testing.T) {
	result := client.Result{State: client.Unknown, ID: "may", Output: []byte(strings.Repeat("answer\n", 9000))}
	states := []client.LineResult{{State: client.LinePaid}, {State: client.LineNotPaid}, {State: client.LineUnknown}}
	for i := range 1000 {
		line := states[i%3]
		line.Number, line.Values = i+1, []string{strings.Repeat("a payee ", 6), "12.50"}
		result.Lines = append(result.Lines, line)
	}
	result.Reason = result.Lines.Summary()
	sent, _ := json.Marshal(answer(result))
	for _, want := range []string{"997, 1000; not paid: lines 2, 5,", "996, 999", `{"line":2,"state":"not paid"`} {
		if len(sent) > maxAnswer || !strings.Contains(string(sent), want) {
			t.Fatalf("%d bytes, without %s: %s", len(sent), want, sent)
		}
	}
}
