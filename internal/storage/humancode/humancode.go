// Package humancode writes 150 bits for people to compare or copy: six groups of
// five characters of Crockford's base 32, which has no I, L, O or U.
package humancode

import (
	"encoding/base32"
	"slices"
	"strings"
	"unicode"
)

const characters = 30

var crockford = base32.NewEncoding("0123456789ABCDEFGHJKMNPQRSTVWXYZ")

// Code spells the first 150 bits.
func Code(bits [32]byte) string { return group(crockford.EncodeToString(bits[:])[:characters]) }

// AsRecoveryKey writes a code so that nobody takes it for a pairing code, which is shown around freely.
func AsRecoveryKey(code string) string {
	key := "recovery"
	for six := range slices.Chunk([]byte(strings.ReplaceAll(code, " ", "")), 6) {
		key += "-" + strings.ToLower(string(six))
	}
	return key
}

// Tidy returns a code or a recovery key as Code would write it,
// whatever its case, spacing and look-alike letters, or false if typed cannot be a code.
func Tidy(typed string) (string, bool) {
	bare := strings.Map(func(r rune) rune {
		r = unicode.ToUpper(r)
		switch {
		case r == 'O':
			return '0'
		case r == 'I' || r == 'L':
			return '1'
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return r
		}
		return -1
	}, typed)
	if len(bare) > characters {
		bare = strings.TrimPrefix(bare, "REC0VERY")
	}
	if len(bare) != characters {
		return "", false
	}
	return group(bare), true
}

func group(bare string) string {
	var groups []string
	for five := range slices.Chunk([]byte(bare), 5) {
		groups = append(groups, string(five))
	}
	return strings.Join(groups, " ")
}
