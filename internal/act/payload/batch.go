package payload

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxBatchFileBytes = 1 << 20

// totalLabel matches a spreadsheet's row of sums, which must not become a payment to "Total".
var totalLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal)( \(.*\))?:?$`)

// ReadBatch reads the lines of a batch from CSV as spreadsheets save it. The
// header row names the fields, by name or label and in any order. It also
// settles the delimiter, and rows above it are a title.
func (f Form) ReadBatch(from io.Reader) ([]Arg, error) {
	fields := f.LineFields()
	if len(fields) == 0 {
		return nil, fmt.Errorf("route %s takes no batch: it takes %s", f.Route, f.Usage())
	}
	decoded := transform.NewReader(from, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, maxBatchFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxBatchFileBytes:
		return nil, errors.New("the batch file is over 1 MiB: split it")
	case !utf8.Valid(data):
		return nil, errors.New(`the batch file is not UTF-8 text: save it as "CSV UTF-8"`)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	above := 0
	for line := range strings.Lines(text) {
		for _, delimiter := range ",;\t|" {
			if header, _ := newCSV(line, delimiter).Read(); isHeader(header, fields) {
				// Blank lines in place of the title keep the line numbers right.
				table := strings.SplitAfterN(text, "\n", above+1)[above]
				return f.readRows(newCSV(strings.Repeat("\n", above)+table, delimiter))
			}
		}
		above++
		if above > 20 {
			break
		}
	}
	return nil, fmt.Errorf("the batch file needs a header row that names its columns: %s",
		strings.Join(f.usage(fields), " "))
}

func newCSV(text string, delimiter rune) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return rows
}

var spacing = strings.NewReplacer("_", "", "-", "", " ", "", "\u00a0", "", "\t", "")

func (f Field) isCalled(heading string) bool {
	heading = spacing.Replace(heading)
	return strings.EqualFold(heading, spacing.Replace(f.Name)) ||
		f.Label != "" && strings.EqualFold(heading, spacing.Replace(f.Label))
}

func isHeader(row []string, fields []Field) (found bool) {
	for _, field := range fields {
		if slices.ContainsFunc(row, field.isCalled) {
			found = true
		} else if !field.Optional {
			return false
		}
	}
	return found
}

func (f Form) readRows(rows *csv.Reader) (args []Arg, err error) {
	header, err := rows.Read()
	if err != nil {
		return nil, err
	}
	r, fields := f.reader(), f.LineFields()
	for count := 0; ; {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) && count > 0 {
			return args, nil
		} else if errors.Is(err, io.EOF) {
			return nil, errors.New("the batch file has a header and no lines")
		} else if err != nil {
			return nil, fmt.Errorf("the batch file: %w", err)
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		count++
		if count > MaxLines {
			return nil, errTooManyLines
		}
		line, err := r.readRow(fields, header, row)
		if err != nil {
			number, _ := rows.FieldPos(0)
			return nil, fmt.Errorf("line %d of the batch file: %w", number, err)
		}
		for _, arg := range line {
			arg.Line = count
			args = append(args, arg)
		}
	}
}

// readRow checks the values here too, where the file's line is still known.
func (r reader) readRow(fields []Field, header, row []string) (args []Arg, err error) {
	given := make([]string, len(fields))
	seenText := false
	for column, cell := range row {
		cell = strings.TrimSpace(cell)
		if cell == "" {
			continue
		}
		if !seenText && totalLabel.MatchString(cell) {
			return nil, fmt.Errorf("%s looks like the sum of the other lines: "+
				"delete that row, as the phone adds them up itself", Quote(cell))
		}
		seenText = true
		if column >= len(header) || strings.TrimSpace(header[column]) == "" {
			return nil, fmt.Errorf("%s has no column heading: "+
				"remove it, or put a value that holds the delimiter in quotes", Quote(cell))
		}
		i := slices.IndexFunc(fields, func(f Field) bool { return f.isCalled(header[column]) })
		if i < 0 || given[i] != "" {
			return nil, fmt.Errorf("column %s is repeated or is not a field of the route, "+
				"and the owner would not see it: remove it", Quote(header[column]))
		}
		given[i] = cell
	}
	for i, field := range fields {
		text, err := r.tidy(field, Arg{Value: given[i]})
		if err == nil {
			_, err = r.read(field, text)
		}
		if err != nil {
			return nil, fieldError(0, field, err)
		}
		args = append(args, Arg{Name: field.Name, Value: given[i]})
	}
	return args, nil
}

// ValueReader returns a function that checks one value as a person typed it, as [Form.Compose] will.
// With it, a reader of batch files can name every bad line.
func (f Form) ValueReader() func(field Field, typed string) (Value, error) {
	r := f.reader()
	return func(field Field, typed string) (Value, error) {
		text, err := r.tidy(field, Arg{Value: typed})
		if err != nil {
			return Value{}, err
		}
		return r.read(field, text)
	}
}
