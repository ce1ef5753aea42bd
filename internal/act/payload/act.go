package payload

import (
	"errors"
	"fmt"
	"strings"
)

// Arg is a value as a delegate gave it.
type Arg struct {
	Name  string
	Value string
	// Line numbers the lines of a batch from 1. Without it, a batch's field
	// belongs to the first line.
	Line int
	// File describes the gate's own copy of a file. It never comes from a
	// delegate.
	File *FileInfo `json:"-"`
	// Contents, if set, are the file itself, and Value is then only its name.
	Contents []byte `json:"-"`
}

// Line is a label and a text, both safe to show as they are.
type Line struct{ Label, Text string }

// Act is a parsed payload.
type Act struct {
	Amount int64    // in minor units; a batch's total
	Lines  []Line   // every field, whole; for a batch, also its count and total
	Batch  [][]Line // each line of a batch

	Values []Value   // one for each of the form's own fields
	Rows   [][]Value // for each line of a batch, one for each of its fields
}

var (
	escaper   = strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\n`, "\n")

	errTooLong = fmt.Errorf("the request is over %d KiB, more than an owner can read: "+
		"split it, or send long text as a file", MaxBytes>>10)
	errTooManyLines = fmt.Errorf("a batch has at most %d lines: split it", MaxLines)
)

// Compose turns values as people type them into the act's one payload.
func (f Form) Compose(args []Arg) ([]byte, error) {
	r := f.reader()
	texts := []map[string]string{{}} // the act's own, then each line's
	for _, arg := range args {
		field, ok := f.Field(arg.Name)
		switch {
		case !ok:
			return nil, fmt.Errorf("route %s has no field %s: it takes %s", f.Route, Quote(arg.Name), f.Usage())
		case len(arg.Value) > MaxBytes:
			return nil, errTooLong
		case arg.Line < 0 || arg.Line > MaxLines:
			return nil, errTooManyLines
		case arg.Line > 0 && !field.PerLine:
			return nil, fmt.Errorf("%s is given once for the whole act, not in a line of a batch", field.Name)
		case field.PerLine:
			arg.Line = max(arg.Line, 1)
		}
		for len(texts) <= arg.Line {
			texts = append(texts, map[string]string{})
		}
		earlier, twice := texts[arg.Line][field.Name]
		if twice && !field.Multiple {
			return nil, fieldError(arg.Line, field, errors.New("is given twice"))
		}
		text, err := r.tidy(field, arg)
		if err != nil {
			return nil, fieldError(arg.Line, field, err)
		}
		if twice {
			text = earlier + "\n" + text
		}
		texts[arg.Line][field.Name] = text
	}
	act, err := r.act(texts)
	if err != nil {
		return nil, err
	}
	payload := act.payload()
	if len(payload) > MaxBytes {
		return nil, errTooLong
	}
	return []byte(payload), nil
}

// Parse reads a payload strictly: it takes only what [Form.Compose] can write.
func (f Form) Parse(payload []byte) (Act, error) {
	if len(payload) > MaxBytes {
		return Act{}, errTooLong
	}
	texts := []map[string]string{{}}
	var inBatch bool
	var names []string
	for line := range strings.Lines(string(payload)) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case !inBatch && line == "":
			inBatch = true
		case !inBatch:
			name, text, _ := strings.Cut(line, "=")
			texts[0][name] = unescaper.Replace(text)
		case names == nil:
			names = strings.SplitN(line, "\t", MaxFields)
		case len(texts) > MaxLines:
			return Act{}, errTooManyLines
		default:
			row := map[string]string{}
			for i, text := range strings.SplitN(line, "\t", len(names)) {
				row[names[i]] = unescaper.Replace(text)
			}
			texts = append(texts, row)
		}
	}
	act, err := f.reader().act(texts)
	if err != nil {
		return Act{}, err
	}
	if act.payload() != string(payload) {
		return Act{}, fmt.Errorf("the payload has repeated, undeclared or misplaced fields for route %s", f.Route)
	}
	return act, nil
}

// act builds an Act from texts. It checks the act's own fields, and then each line of its batch.
func (r reader) act(texts []map[string]string) (Act, error) {
	var act Act
	fields, lineFields := r.OwnFields(), r.LineFields()
	if (len(lineFields) > 0) != (len(texts) > 1) {
		return Act{}, fmt.Errorf("route %s takes %s", r.Route, r.Usage())
	}
	for number, given := range texts {
		var values []Value
		var lines []Line
		for _, field := range fields {
			value, err := r.read(field, given[field.Name])
			if err != nil {
				return Act{}, fieldError(number, field, err)
			}
			if field.Name == r.Amount {
				act.Amount += value.Number
				if act.Amount > MaxAmount {
					return Act{}, errors.New("the batch's total is too large")
				}
			}
			values, lines = append(values, value), append(lines, r.lines(value)...)
		}
		if number == 0 {
			act.Values, act.Lines, fields = values, lines, lineFields
		} else {
			act.Rows, act.Batch = append(act.Rows, values), append(act.Batch, lines)
		}
	}
	if len(act.Rows) > 0 {
		act.Lines = append(act.Lines, Line{"Lines in the batch", fmt.Sprint(len(act.Rows))})
		if amount, _ := r.Field(r.Amount); amount.PerLine {
			act.Lines = append(act.Lines, Line{"Total of the batch", r.FormatAmount(act.Amount)})
		}
	}
	return act, nil
}

func (a Act) payload() string {
	var out strings.Builder
	for _, v := range a.Values {
		if v.Text != "" {
			out.WriteString(v.Field.Name + "=" + escaper.Replace(v.Text) + "\n")
		}
	}
	if len(a.Rows) > 0 {
		out.WriteString("\n" + tabbed(a.Rows[0], func(v Value) string { return v.Field.Name }))
		out.WriteString(strings.ReplaceAll(a.Table(), `\`, `\\`))
	}
	return out.String()
}

// Table returns a batch's lines with tabs between their values, which hold
// neither tabs nor line breaks.
func (a Act) Table() string {
	var out strings.Builder
	for _, row := range a.Rows {
		out.WriteString(tabbed(row, func(v Value) string { return v.Text }))
	}
	return out.String()
}

func tabbed(row []Value, cell func(Value) string) string {
	cells := make([]string, len(row))
	for i, v := range row {
		cells[i] = cell(v)
	}
	return strings.Join(cells, "\t") + "\n"
}

func fieldError(line int, field Field, err error) error {
	if line > 0 {
		return fmt.Errorf("line %d of the batch: %s %w", line, field.Name, err)
	}
	return fmt.Errorf("%s %w", field.Name, err)
}

// Usage lists the form's fields, as in "to=TEXT amount=USD [memo=TEXT]".
func (f Form) Usage() string {
	words := f.usage(f.OwnFields())
	if perLine := f.usage(f.LineFields()); len(perLine) > 0 {
		words = append(append(words, "(a batch, each line:"), strings.Join(perLine, " ")+")")
	}
	if object, _, ok := f.ObjectFields(); ok {
		words = object.memberUsage()
	}
	if len(words) == 0 {
		return "no fields"
	}
	return strings.Join(words, " ")
}

func (f Form) usage(fields []Field) (words []string) {
	for _, field := range fields {
		kind := strings.ToUpper(field.Type.String())
		switch field.Type {
		case Money:
			kind = f.Currency
		case Command:
			kind = `'["PROGRAM","ARGUMENT",...]'`
		case Choice:
			kind = strings.Join(field.Choices, "|")
		}
		word := field.Name + "=" + kind
		if field.Multiple {
			word += "..."
		}
		if field.Optional {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return words
}
