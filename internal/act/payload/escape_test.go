package payload

import "testing"

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"José 東京 हिन्दी e\u0301 \ufffd": "José 東京 हिन्दी e\u0301 \ufffd",
		"a\nb\r\t\\n":                          `a\nb\r\t\\n`,
		"\x1b[2J\x7f\u009b":                    `\u{1B}[2J\u{7F}\u{9B}`,
		"\u202e\u2066\u200b\u200d\u2028\ufeff": `\u{202E}\u{2066}\u{200B}\u{200D}\u{2028}\u{FEFF}`,
		"\u00a0\u3164\u2800a\ufe0f\U000e0041":  `\u{A0}\u{3164}\u{2800}a\u{FE0F}\u{E0041}`,
		"\u0301a\u0301\u0301\u0301\u0301":      `\u{301}` + "a\u0301\u0301\u0301" + `\u{301}`,
		"\xff\xc3":                             `\xFF\xC3`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %s, want %s", text, got, want)
		}
	}
}
