package audit

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// A ticket names its delegate only by key, but it repeats its proposal's nonce. So the nonce carries
// the name under the owner's signature: 16 random bytes, 6 that mark it as such, and 10 for the name.
// The mark keeps a forger from passing a ticket off as one of format 1, whose nonces were all random.
const markAt, nameAt = 16, 22

// NameNonce turns a random nonce into one that commits to a delegate's name.
func NameNonce(nonce pulse.Nonce, name string) pulse.Nonce {
	mark := pulse.Sum(fmt.Appendf(nil, "PULSE-QR-1/named-nonce\n%x", nonce[:markAt]))
	named := pulse.Sum(fmt.Appendf(nil, "%s\n%s", mark, name))
	copy(nonce[markAt:nameAt], mark[:])
	copy(nonce[nameAt:], named[:])
	return nonce
}

func carriesName(nonce pulse.Nonce) bool {
	marked := NameNonce(nonce, "")
	return bytes.Equal(marked[:nameAt], nonce[:nameAt])
}

var (
	shownAmount = regexp.MustCompile(`^([\d,]+)(?:\.(\d{1,9}))? ([A-Z]{3,8})$`)
	plainNumber = regexp.MustCompile(`(?m)(?:^|=|\t)(\d+(?:\.\d+)?)\b`)
)

// guessForm works out a route's unit from an act of format 1, whose log has no forms. The decimals
// must fit the signed payload. Nothing that the owner signed shows the currency.
func guessForm(e Entry) payload.Form {
	shown := shownAmount.FindStringSubmatch(e.Amount)
	if shown == nil {
		return payload.Form{}
	}
	form := payload.Form{Amount: "unknown", Currency: shown[3], Decimals: int64(len(shown[2]))}
	_, _, isBatch := strings.Cut(e.Payload, "\n\n")
	isBatch = isBatch || strings.HasPrefix(e.Payload, "\n")
	fits := func(number []string) bool {
		minor, _ := strconv.ParseInt(strings.Replace(number[1], ".", "", 1), 10, 64)
		// A batch's total is not written in its payload, but each line's amount is.
		return form.Decimal(minor) == number[1] && (isBatch || minor == e.Act.Challenge.Amount)
	}
	if !slices.ContainsFunc(plainNumber.FindAllStringSubmatch(e.Payload, -1), fits) {
		return payload.Form{}
	}
	return form
}

// showsAmount reports whether shown is the signed amount, as the form writes it.
func showsAmount(form payload.Form, signed int64, shown string) bool {
	if !form.HasAmount() {
		return signed == 0 && shown == ""
	}
	return shown == form.FormatAmount(signed)
}
