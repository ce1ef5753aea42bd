package qrwire

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestPaddingGivesFewLengthsAndComesOff(t *testing.T) {
	padding := Padding{Step: 100, Overhead: 7, Limit: 50_000}
	rapid.Check(t, func(t *rapid.T) {
		content := anyMessage(t, 0, padding.Limit)
		padded := padding.Pad(content)
		if got, ok := padding.Unpad(padded); !ok || !bytes.Equal(got, content) {
			t.Fatalf("%d bytes came back as %d", len(content), len(got))
		}
		onAStep := (len(padded)+padding.Overhead)%padding.Step == 0 || len(padded) == padding.Limit+1
		if !onAStep || len(padded) > len(content)+max(padding.Step, len(content)/32+1) {
			t.Fatalf("%d bytes became %d", len(content), len(padded))
		}
	})
	for name, padded := range map[string][]byte{
		"too long": padding.Pad(make([]byte, padding.Limit+1)), "no mark": {0, 0}, "another mark": {1, 3, 0},
	} {
		if _, ok := padding.Unpad(padded); ok {
			t.Errorf("%s was accepted", name)
		}
	}
}
