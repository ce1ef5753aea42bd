package payload

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
	"golang.org/x/text/width"
)

// FormatAmount writes minor units for a person, as in "1,234.50 USD".
func (f Form) FormatAmount(minor int64) string {
	number := f.Decimal(minor)
	whole, _, _ := strings.Cut(number, ".")
	for i := len(whole) - 3; i > 0 && number[i-1] != '-'; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return strings.TrimSpace(number + " " + f.Currency)
}

// Decimal writes minor units for a program, as in "1234.50".
func (f Form) Decimal(minor int64) string {
	if f.Decimals == 0 {
		return strconv.FormatInt(minor, 10)
	}
	digits := fmt.Sprintf("%.*d", int(f.Decimals)+1, minor)
	point := len(digits) - int(f.Decimals)
	return digits[:point] + "." + digits[point:]
}

// ParseAmount reads an amount as people type it, and returns minor units. It
// takes either decimal mark, grouped thousands and the route's own currency. It
// refuses, with the reason, whatever could be read two ways.
func (f Form) ParseAmount(typed string) (int64, error) {
	typed = strings.TrimSpace(typed)
	// What FormatAmount wrote has one reading, even as "1,234 JPY".
	if minor, ok := parseDigits(marks.Replace(strings.TrimSuffix(typed, " "+f.Currency))); ok &&
		f.Currency != "" && typed == f.FormatAmount(minor) {
		return minor, nil
	}
	number := strings.ToUpper(width.Fold.String(typed))
	symbol, _ := currency.GetSymbol(f.Currency, currency.NewLocale("en"))
	for _, unit := range []string{f.Currency, symbol} {
		number = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(number, unit), unit))
	}
	minor, err := parseNumber(number, int(f.Decimals))
	if errors.Is(err, errNotNumber) {
		err = fmt.Errorf("is not an amount: write it like %s", f.FormatAmount(1250))
	}
	if err != nil {
		return 0, fmt.Errorf("%s %w", Quote(typed), err)
	}
	return minor, nil
}

var (
	errNotNumber = errors.New("is not a whole number")
	marks        = strings.NewReplacer(",", "", ".", "")

	// A mark before exactly three digits groups thousands in some countries
	// and starts the fraction in others.
	twoReadings = regexp.MustCompile(`^([1-9]\d{0,2})[.,](\d{3})$`)

	scientific = regexp.MustCompile(`^[\d.,]+[eE][+-]?\d+$`)

	// Each spelling captures the whole part and the fraction. Indian usage
	// groups by two above the thousands.
	spellings = []*regexp.Regexp{
		regexp.MustCompile(`^(\d*)[.,](\d+)$`),
		regexp.MustCompile(`^(\d+)()$`),
		regexp.MustCompile(`^([1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`),
		regexp.MustCompile(`^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$`),
		regexp.MustCompile(`^([1-9]\d{0,2}(?:[\pZ'’]\d{3})+)(?:[.,](\d+))?$`),
	}
)

// parseNumber reads a number as people type it, in units of 10^-decimals.
func parseNumber(number string, decimals int) (int64, error) {
	number = strings.TrimPrefix(number, "+")
	if strings.HasPrefix(number, "-") || strings.HasPrefix(number, "−") {
		return 0, errors.New("is below zero")
	}
	if scientific.MatchString(number) {
		return 0, errors.New("is in scientific notation, which may have lost digits: write it in full")
	}
	if m := twoReadings.FindStringSubmatch(number); m != nil {
		fraction := strings.TrimRight(m[2], "0")
		if len(fraction) > decimals {
			return 0, fmt.Errorf("could be %s%s or a fraction with too many decimals: "+
				"write it without a thousands mark, and with at most %d decimals", m[1], m[2], decimals)
		}
		if len(fraction) == 3 {
			fraction += "0"
		}
		return 0, fmt.Errorf("could be read two ways: write %s%s or %s",
			m[1], m[2], strings.TrimSuffix(m[1]+"."+fraction, "."))
	}
	for _, spelling := range spellings {
		m := spelling.FindStringSubmatch(number)
		if m == nil {
			continue
		}
		whole := strings.Join(strings.FieldsFunc(m[1], func(r rune) bool { return !unicode.IsDigit(r) }), "")
		fraction := strings.TrimRight(m[2], "0")
		if len(fraction) > decimals {
			return 0, fmt.Errorf("has more than %d decimals: round it yourself", decimals)
		}
		n, ok := parseDigits("0" + whole + fraction + strings.Repeat("0", decimals-len(fraction)))
		if !ok {
			return 0, errors.New("is too large")
		}
		return n, nil
	}
	return 0, errNotNumber
}

func parseDigits(digits string) (int64, bool) {
	n, err := strconv.ParseUint(digits, 10, 53)
	return int64(n), err == nil
}
