package payload_test

import (
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

func TestAccountNumbersAndHashesAreGrouped(t *testing.T) {
	hash := strings.Repeat("0123abcd", 5)
	for _, c := range []struct{ label, text, want string }{
		{"To", "DE89370400440532013000", "DE89 3704 0044 0532 0130 00"},
		{"To", "GB29NWBK60161331926819", "GB29 NWBK 6016 1331 9268 19"},
		{"To", "NO9386011117947", "NO93 8601 1117 947"},
		{"IBAN", "DE89 37040044 0532013000", "DE89 37040044 0532013000"},
		{"Account number", "0532013000", "0532 0130 00"},
		{"File SHA-256", hash, "0123abcd 0123abcd 0123abcd 0123abcd 0123abcd"},
		{"To", "0x" + hash, "0x0123abcd 0123abcd 0123abcd 0123abcd 0123abcd"},
		{"Reference", "20260001", ""},
		{"Account holder", "Ana Lima", ""},
		{"Amount", "1,000,000.00 EUR", ""},
	} {
		text, fixedWidth := payload.Line{Label: c.label, Text: c.text}.Grouped()
		if fixedWidth != (c.want != "") || fixedWidth && text != c.want || !fixedWidth && text != c.text {
			t.Errorf("%s %s: got %q, %v", c.label, c.text, text, fixedWidth)
		}
	}
}
