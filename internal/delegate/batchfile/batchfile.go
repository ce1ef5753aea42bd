// Package batchfile reads the lines of a batch from CSV or .xlsx, as
// spreadsheets and people save them.
//
// Whatever could pay a wrong amount is refused by line, with its cause. Whatever
// is left out is named in a note. Only delegates read such files, so the phone
// links none of this.
package batchfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

const (
	maxTextBytes     = 1 << 20
	maxWorkbookBytes = 8 << 20
	maxTitleRows     = 50
	maxColumns       = 256
	maxProblemsShown = 20
)

// Options say what a file cannot say of itself.
type Options struct {
	// Encoding is a text file's code page, such as "windows-1252". The default is Unicode.
	Encoding string
	// Sheet names the sheet to read, if a workbook has several with a header.
	Sheet string
	// Payments are the file's lines to take as written, though they look like a sum or a slip.
	Payments []int
}

// Batch is what a file holds.
type Batch struct {
	Args []payload.Arg
	// Notes name what was left out. They are safe to show.
	Notes []string
}

// Read reads a batch for form. Its error lists every bad line, up to a screenful.
func Read(form payload.Form, from io.Reader, options Options) (Batch, error) {
	if len(form.LineFields()) == 0 {
		return Batch{}, fmt.Errorf("route %s takes no batch: it takes %s", form.Route, form.Usage())
	}
	data, err := io.ReadAll(io.LimitReader(from, maxWorkbookBytes+1))
	if err != nil {
		return Batch{}, err
	}
	r := &reader{form: form, fields: form.LineFields(), value: form.ValueReader(), options: options}
	var t table
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		t, err = r.workbookTable(data)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		err = errors.New("the batch file is an old .xls workbook, or has a password: save it as plain .xlsx or CSV")
	default:
		t, err = r.textTable(data)
	}
	if err != nil {
		return Batch{}, err
	}
	args, err := r.readTable(t)
	if err != nil {
		return Batch{}, err
	}
	return Batch{Args: args, Notes: r.notes}, nil
}

// table is a file's filled rows.
type table struct {
	title  []row
	header row
	body   []row
}

type row struct {
	line  int // in the file, from 1
	cells []cell
	// fault is why the row cannot be read. doubt is why it may not be meant as it reads.
	fault, doubt string
}

type cell struct {
	text string
	// afterComma is set if only a comma, with no space or quote, parts it from the cell before.
	afterComma bool
	// number is what a workbook stores, where text is what it shows.
	number string
	// addsColumn is set for a formula that adds up cells of its own column.
	addsColumn bool
	fault      string
}

func (r row) cell(column int) cell {
	if column < 0 || column >= len(r.cells) {
		return cell{}
	}
	return r.cells[column]
}

// filled returns the texts that are not empty.
func (r row) filled() (texts []string) {
	for _, c := range r.cells {
		if c.text != "" {
			texts = append(texts, c.text)
		}
	}
	return texts
}

func (r row) isEmpty() bool {
	return r.fault == "" && !slices.ContainsFunc(r.cells, func(c cell) bool { return c.text != "" || c.fault != "" })
}

// reader reads one file.
type reader struct {
	form    payload.Form
	fields  []payload.Field
	value   func(payload.Field, string) (payload.Value, error)
	options Options

	columns  []column
	notes    []string
	problems map[int]string // by line
}

func (r *reader) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// refuse records a line's problem, unless it has one already.
func (r *reader) refuse(line int, format string, args ...any) {
	if r.problems == nil {
		r.problems = map[int]string{}
	}
	r.problems[line] = cmp.Or(r.problems[line], fmt.Sprintf(format, args...))
}

// doubt refuses a line unless the delegate vouches for it.
func (r *reader) doubt(line int, format string, args ...any) {
	if !r.vouched(line) {
		r.refuse(line, "%s; if it is right as written, add --is-payment %d", fmt.Sprintf(format, args...), line)
	}
}

func (r *reader) vouched(line int) bool { return slices.Contains(r.options.Payments, line) }

func (r *reader) refusal() error {
	lines := slices.Sorted(maps.Keys(r.problems))
	var report []string
	if len(lines) > 1 {
		report = append(report, fmt.Sprintf("the batch file has %d bad lines:", len(lines)))
	}
	for _, line := range lines[:min(len(lines), maxProblemsShown)] {
		report = append(report, fmt.Sprintf("line %d of the batch file: %s", line, r.problems[line]))
	}
	if len(lines) > maxProblemsShown {
		report = append(report, fmt.Sprintf("and %d more", len(lines)-maxProblemsShown))
	}
	if len(report) == 0 {
		return nil
	}
	return errors.New(strings.Join(report, "\n"))
}

// maxRows leaves room for a sum under each line, so that those are refused for what they are.
const maxRows = 2*payload.MaxLines + 1

var errTooManyLines = fmt.Errorf("a batch has at most %d lines: split it", payload.MaxLines)

func (r *reader) readTable(t table) (args []payload.Arg, err error) {
	if err := r.readHeader(t); err != nil {
		return nil, err
	}
	for _, line := range r.options.Payments {
		if !slices.ContainsFunc(t.body, func(row row) bool { return row.line == line }) {
			return nil, fmt.Errorf("--is-payment names line %d, which is no row under the batch file's header", line)
		}
	}
	r.checkTitle(t.title)
	for _, row := range t.body {
		r.checkShape(row)
	}
	payments := r.withoutSums(t.body)
	if len(payments) > payload.MaxLines {
		return nil, errTooManyLines
	}
	for i, row := range payments {
		for _, arg := range r.readRow(row) {
			arg.Line = i + 1
			args = append(args, arg)
		}
	}
	if len(args) == 0 && len(r.problems) == 0 {
		return nil, errors.New("the batch file has a header and no lines")
	}
	return args, r.refusal()
}

// lazy compiles a pattern at its first use, so that a request without a batch does not wait for it.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
