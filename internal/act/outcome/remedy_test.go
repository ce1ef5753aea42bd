package outcome

import "testing"

func TestAnIDStaysOneArgumentInARemedy(t *testing.T) {
	for id, want := range map[string]string{
		"invoice-7": "invoice-7", "$(reboot)": "'$(reboot)'", "a'b": `'a'\''b'`, "--json": "-- --json",
	} {
		if got := (Remedy{FetchResult, id}).Command(); got != "pulse-qr-agent result "+want {
			t.Errorf("%s gives %s", id, got)
		}
	}
}
