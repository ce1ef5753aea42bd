package payload

import (
	"strings"
	"testing"
)

func TestParseAmount(t *testing.T) {
	for want, typed := range map[int64][]string{
		1250: {
			"12.50", "12,50", " 12.5 ", "+12.5", "１２．５", "012.5000", "12.50 eur", "EUR12,50", "€ 12,50", "12,50\u00a0€",
		},
		50:        {".5", "0,500"},
		0:         {"0"},
		123450:    {"1,234.50", "1.234,50", "1 234,5", "1'234.50", "1\u202f234,50", "1234.500"},
		123456700: {"1,234,567", "1.234.567", "12,34,567"},
		MaxAmount: {"90071992547409.91"},
	} {
		for _, text := range typed {
			if got, err := invoice.ParseAmount(text); err != nil || got != want {
				t.Errorf("%q gives %d, %v", text, got, err)
			}
		}
	}
	for reason, typed := range map[string][]string{
		"two ways: write 12500 or 12.5": {"12.500", "12,500"},
		"could be 1234":                 {"1,234", "1.234"},
		"more than 2 decimals":          {"0.001", "1234.567"},
		"scientific":                    {"1e3", "1.2345E+03"},
		"below zero":                    {"-1"},
		"too large":                     {"90071992547409.92", strings.Repeat("9", 400)},
		"not an amount": {
			"", ".", "12 USD", "$12", "1,2,3", "1.234.56", "12 50", "1,234,56", "0x10", "١٢", "NaN", "(5)",
		},
	} {
		for _, text := range typed {
			if _, err := invoice.ParseAmount(text); err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("%q: want %q, got %v", text, reason, err)
			}
		}
	}
}

func FuzzAmount(f *testing.F) {
	f.Add("1,234.50", uint64(1234))
	f.Add("1.234", uint64(1000))
	f.Fuzz(func(t *testing.T, typed string, n uint64) {
		forms := []Form{{Currency: "JPY"}, invoice, {Currency: "KWD", Decimals: 3}, {Currency: "BTC", Decimals: 8}}
		for _, form := range forms {
			if minor, err := form.ParseAmount(typed); err == nil && (minor < 0 || minor > MaxAmount) {
				t.Fatalf("%q gives %d", typed, minor)
			}
			minor := int64(n & MaxAmount)
			if back, err := form.ParseAmount(form.FormatAmount(minor)); err != nil || back != minor {
				t.Fatalf("%s reads back as %d, %v", form.FormatAmount(minor), back, err)
			}
		}
	})
}
