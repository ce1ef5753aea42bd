package payload

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

var (
	invoice = Form{
		Route:    "invoice",
		Title:    "Pay an invoice",
		Amount:   "amount",
		Currency: "EUR",
		Decimals: 2,
		Fields: []Field{
			{Name: "to", LeadsArgument: true, Max: 40},
			{Name: "amount", Type: Money, Max: 500_000},
			{Name: "speed", Type: Choice, Choices: []string{"slow", "Fast"}, Optional: true},
			{Name: "copies", Type: Integer, Optional: true, Min: 1},
			{Name: "ref", Pattern: `A|A\d+`, Optional: true},
			{Name: "note", Type: Multiline, Optional: true},
			{Name: "scan", Type: File, Optional: true},
		}}
	payroll = Form{Route: "payroll", Title: "Payroll", Amount: "amount", Currency: "USD", Decimals: 2, Fields: []Field{
		{Name: "month", Optional: true},
		{Name: "to", PerLine: true},
		{Name: "memo", PerLine: true, Optional: true},
		{Name: "amount", Type: Money, PerLine: true},
	}}
)

func args(pairs ...string) (list []Arg) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		list = append(list, Arg{Name: name, Value: value})
	}
	return list
}

func Example() {
	payload, _ := invoice.Compose([]Arg{{Name: "Amount", Value: " 1.234,5 "}, {Name: "to", Value: "José\u202e"}})
	act, _ := invoice.Parse(payload)
	fmt.Println(act.Amount, act.Lines)
	// Output: 123450 [{To José\u{202E}} {Amount 1,234.50 EUR}]
}

func TestEveryTypeIsShownWhole(t *testing.T) {
	given := args("to= 東京    x ", "amount=12,5", "speed=fast", "copies=+007", "ref=A12", "note=a\\n\r\nAmount: 1\n")
	payload, err := invoice.Compose(append(given, Arg{
		Name: "scan",
		File: &FileInfo{Name: "a b.pdf", Size: 12345, SHA256: [32]byte{0xab}},
	}))
	if err != nil {
		t.Fatal(err)
	}
	act, err := invoice.Parse(payload)
	want := []Line{
		{"To", `東京 \u{20}  x`}, {"Amount", "12.50 EUR"}, {"Speed", "Fast"}, {"Copies", "7"}, {"Ref", "A12"},
		{"Note", "| a\\\\n\\r\n| Amount: 1"},
		{"Scan", "a b.pdf"}, {"Scan size", "12,345 bytes"}, {"Scan SHA-256", "ab" + strings.Repeat("0", 62)},
	}
	if err != nil || !reflect.DeepEqual(act.Lines, want) || act.Amount != 1250 {
		t.Fatalf("got %q, %d, %v", act.Lines, act.Amount, err)
	}
}

func TestComposeNamesTheCause(t *testing.T) {
	for want, given := range map[string][]Arg{
		"to is missing":            args("amount=1"),
		"to is given twice":        args("to=a", "TO=b", "amount=1"),
		`no field "x": it takes`:   args("x=1"),
		`cannot start with "-"`:    args("to= --all", "amount=1"),
		`cannot start with "@"`:    args("to=@keys", "amount=1"),
		"must be one line":         args("to=a\nb", "amount=1"),
		"not UTF-8":                args("to=\xff", "amount=1"),
		"more than zero":           args("to=a", "amount=0"),
		"most allowed is 5,000.00": args("to=a", "amount=5000.01"),
		"not one of: slow, Fast":   args("to=a", "amount=1", "speed=x"),
		"least allowed is 1":       args("to=a", "amount=1", "copies=0"),
		"pattern":                  args("to=a", "amount=1", "ref=A1;"),
		"a file's contents":        args("to=a", "amount=1", "scan="+FileInfo{Name: "x"}.String()),
		"over 64 KiB":              args("to=a", "amount=1", "note="+strings.Repeat("\n", MaxBytes/2)),
		"not in a line":            {{Name: "to", Value: "a", Line: 1}},
	} {
		if _, err := invoice.Compose(given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestParseTakesOneSpelling(t *testing.T) {
	for _, payload := range []string{
		"", "to=a\namount=1.00", "amount=1.00\nto=a\n", "to=a\nto=b\namount=1.00\n", "to=a\namount=1.00\nx=1\n",
		"to=a\namount=1.0\n", "to=a\namount=01.00\n", "to=a\namount=1,00\n",
		"to=a\namount=-1.00\n", "to= a\namount=1.00\n",
		"to=a\r\namount=1.00\r\n", "to=a\\x\namount=1.00\n",
		"to=a\namount=1.00\nspeed=\n", "to=a\namount=1.00\nspeed=fast\n",
		"to=a\namount=1.00\n\n", "to=a\namount=1.00\n\nto\nb\n", "to=a\namount=1.00\nscan=ab 1 x\n",
		"to=a\namount=1.00\nscan=" + FileInfo{Name: "../x"}.String() + "\n",
	} {
		if _, err := invoice.Parse([]byte(payload)); err == nil {
			t.Errorf("accepted %q", payload)
		}
	}
}

func TestBatchIsSummed(t *testing.T) {
	line := func(n int, to, amount string) []Arg {
		return []Arg{{Name: "to", Value: to, Line: n}, {Name: "amount", Value: amount, Line: n}}
	}
	payload, err := payroll.Compose(append(line(1, `a\n`, "0,10"), line(2, "b", "0.2")...))
	if err != nil {
		t.Fatal(err)
	}
	act, err := payroll.Parse(payload)
	if err != nil || act.Amount != 30 || len(act.Batch) != 2 ||
		act.Lines[1].Text != "0.30 USD" || act.Table() != "a\\n\t\t0.10\nb\t\t0.20\n" {
		t.Fatalf("got %+v, %v", act, err)
	}
	most := payroll.Decimal(MaxAmount)
	for want, given := range map[string][]Arg{
		"total is too large":                 append(line(1, "a", most), line(2, "b", "0.01")...),
		"line 1 of the batch: to is missing": line(2, "a", "1"),
		"at most 1000 lines":                 line(MaxLines+1, "a", "1"),
		"a batch, each line":                 args("month=May"),
	} {
		if _, err := payroll.Compose(given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("to=a\namount=1.00\nnote=x\\ny\n")
	f.Add("month=May\n\nto\tmemo\tamount\na\t\t1.00\n")
	f.Fuzz(func(t *testing.T, payload string) {
		for _, form := range []Form{invoice, payroll} {
			act, err := form.Parse([]byte(payload))
			if err != nil {
				continue
			}
			var given []Arg
			for line, values := range append([][]Value{act.Values}, act.Rows...) {
				for _, v := range values {
					arg := Arg{Name: v.Field.Name, Value: v.Text, Line: line}
					if v.File.Name != "" {
						arg.File = &v.File
					}
					given = append(given, arg)
				}
			}
			if again, err := form.Compose(given); string(again) != payload {
				t.Fatalf("%q composes to %q, %v", payload, again, err)
			}
		}
	})
}

func FuzzParseForm(f *testing.F) {
	for _, form := range []Form{invoice, payroll} {
		if back, err := ParseForm(form.Encode()); err != nil || !reflect.DeepEqual(back, form) {
			f.Fatalf("got %+v, %v", back, err)
		}
		f.Add(form.Encode())
		f.Add(append(form.Encode(), 0))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if form, err := ParseForm(data); err == nil {
			if string(form.Encode()) != string(data) || form.Usage() == "" {
				t.Fatal("the form does not encode as it came")
			}
			_, _ = form.Parse([]byte("to=a\namount=1.00\n"))
		}
	})
}
