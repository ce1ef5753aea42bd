// Package passphrase tells a passphrase that a guesser would try early. The passwords are zxcvbn's list.
package passphrase

import (
	"slices"
	"strings"
	"unicode"

	"github.com/trustelem/zxcvbn/frequency"
)

// patterns are what people type who want length without effort. Any stretch of one counts.
var patterns = []string{
	"01234567890123456789", "98765432109876543210", "abcdefghijklmnopqrstuvwxyz",
	"qwertyuiopasdfghjklzxcvbnm", "qwertzuiopasdfghjklyxcvbnm", "azertyuiopqsdfghjklmwxcvbn",
	"correcthorsebatterystaple", "thequickbrownfoxjumpsoverthelazydog", "tobeornottobethatisthequestion",
	"maytheforcebewithyou", "thisismypassphrase", "thisismypassword", "opensesame", "pulseqr",
}

var lookAlikes = strings.NewReplacer("@", "a", "4", "a", "3", "e", "1", "i", "0", "o", "$", "s", "5", "s")

// Warning is empty unless the passphrase is a very common one, perhaps repeated or thinly disguised.
func Warning(typed string) string {
	whole := strings.ToLower(strings.Join(strings.FieldsFunc(typed, isSeparator), ""))
	stem := strings.TrimRightFunc(whole, func(r rune) bool { return !unicode.IsLetter(r) })
	const longestSuffix = 6 // such as a year and a mark
	if len(whole)-len(stem) > longestSuffix {
		stem = whole
	}
	if slices.ContainsFunc([]string{whole, stem, lookAlikes.Replace(stem)}, isCommon) {
		return "This is a very common passphrase, which a thief would guess early. " +
			"A few unrelated words are far safer."
	}
	return ""
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-_.,", r) }

func isCommon(text string) bool {
	if text == "" {
		return false
	}
	// A text is found within itself doubled as soon as it has repeated.
	unit := text[:1+strings.Index((text + text)[1:], text)]
	return len(unit) <= 3 || slices.Contains(frequency.FrequencyLists["passwords"], unit) ||
		slices.ContainsFunc(patterns, func(pattern string) bool { return strings.Contains(pattern, unit) })
}
