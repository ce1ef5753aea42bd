package qrwire

import (
	"errors"
	"strings"
	"testing"
)

func TestFromKeyboard(t *testing.T) {
	const frame = "PQ2:01234567890123"
	for line, want := range map[string]string{
		frame: frame, "]Q1" + frame + " ": frame, "QR 7 pq2:01234567890123": frame,
		"]Q1PQ2Ö01234567890123": frame,
		"ЗЙ2Ж01234567890123":    frame,
		`PAéMà&é"'(-è_çà&é"`:    frame,
		`PAéMà&é"'(§è!çà&é"`:    frame,
		`PQě"é+ěščřžýáíé+ěš`:    frame,
		"approve":               "",
		"ticket pq2:a pay":      "",
	} {
		if got, err := FromKeyboard(line); got != want || err != nil {
			t.Errorf("%q gives %q, %v", line, got, err)
		}
	}
	if _, err := FromKeyboard("https://example.org/" + strings.Repeat("1", 30)); !errors.Is(err, ErrNotTyped) {
		t.Errorf("another code gives %v", err)
	}
}
