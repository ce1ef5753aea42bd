package payload

import (
	"strings"
	"testing"
)

func composeBatch(text string) (string, error) {
	given, err := payroll.ReadBatch(strings.NewReader(text))
	if err != nil {
		return "", err
	}
	payload, err := payroll.Compose(given)
	return string(payload), err
}

func TestBatchFilesAsSpreadsheetsSaveThem(t *testing.T) {
	const want = "\nto\tmemo\tamount\nJosé\ta, b\t1234.50\n東京\t\t7.00\n"
	for _, text := range []string{
		"to,amount,memo\nJosé,1234.50,\"a, b\"\n東京,7",
		"\ufeffsep=;\r\nMay \"payroll\";;\r\n\r\nMEMO; Amount ;To;\r\na, b;1.234,50;José;\r\n;;;\r\n;7,00;東京;\r\n",
		"to\tmemo\tamount\rJosé\ta, b\t$1,234.50\r東京\t\t7\r",
	} {
		if got, err := composeBatch(text); got != want {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"a,1\n":                                             "needs a header row",
		"to,amount\n":                                       "no lines",
		"Title\nto,amount\n\na,1.234\n":                     `line 4 of the batch file: amount "1.234" could be`,
		"to,amount\na,12,50\n":                              `"50" has no column heading`,
		"to,amount,currency\na,1,JPY\n":                     `column "currency"`,
		"to,amount,amount\na,1,2\n":                         `column "amount" is repeated`,
		"to,amount\na,1\nb,2\nTotal:,3\n":                   "looks like the sum",
		"to,amount\nJos\xe9,1\n":                            "CSV UTF-8",
		"to,amount\n\"a,1\n":                                "line 2",
		"to,amount\n" + strings.Repeat("a,1\n", MaxLines+1): "at most 1000 lines",
	} {
		if _, err := composeBatch(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: want %q, got %v", text, want, err)
		}
	}
}

func FuzzReadBatch(f *testing.F) {
	f.Add("Title\nto;amount\n\"a\";1,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		if payload, err := composeBatch(text); err == nil {
			if _, err := payroll.Parse([]byte(payload)); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkLargestBatch(b *testing.B) {
	text := "to,amount,memo\n" + strings.Repeat("José Núñez,\"1,234.50\",Invoice 1042\n", MaxLines)
	payload, err := composeBatch(text)
	if err != nil {
		b.Fatal(err)
	}
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			_, _ = composeBatch(text)
		}
	})
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			_, _ = payroll.Parse([]byte(payload))
		}
	})
}
