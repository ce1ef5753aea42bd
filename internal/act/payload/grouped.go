package payload

import (
	"regexp"
	"strings"
)

var (
	accountLabel = regexp.MustCompile(
		`(?i)(^|[ _])(iban|bic|swift|account|acct|konto|kontonummer|routing|sort[ _]code|wallet|clabe|card)($|[ _])`)
	hashText   = regexp.MustCompile(`^(0x|sha256:)?([0-9a-fA-F]{32,128})$`)
	ibanText   = regexp.MustCompile(`^[A-Za-z]{2}\d{2}[A-Za-z\d]{4}[A-Za-z\d]{0,4}\d{5}[A-Za-z\d]{2,19}$`)
	numberText = regexp.MustCompile(`^[A-Za-z\d]*\d[A-Za-z\d]*$`)
)

// NamesAccount reports whether a field's name or label is that of an account number.
func NamesAccount(label string) bool { return accountLabel.MatchString(label) }

// Grouped returns the line's text, in groups if it is an account number or a hash. Those
// belong in a fixed-width font. A text that has spaces of its own keeps them, and gets no more.
func (l Line) Grouped() (text string, fixedWidth bool) {
	const shortest, longest = 6, 140
	// In a command's argument, a space would be taken for a real one.
	if len(l.Text) < shortest || len(l.Text) > longest || strings.HasPrefix(l.Label, argumentLabel) {
		return l.Text, false
	}
	if hash := hashText.FindStringSubmatch(l.Text); hash != nil {
		return hash[1] + inGroups(hash[2], 8), true
	}
	bare := strings.ReplaceAll(l.Text, " ", "")
	switch isAccount := ibanText.MatchString(bare) || numberText.MatchString(bare) && NamesAccount(l.Label); {
	case !isAccount:
		return l.Text, false
	case bare != l.Text:
		return l.Text, true
	}
	return inGroups(l.Text, 4), true
}

func inGroups(text string, size int) string {
	var groups []string
	for ; len(text) > size; text = text[size:] {
		groups = append(groups, text[:size])
	}
	return strings.Join(append(groups, text), " ")
}
