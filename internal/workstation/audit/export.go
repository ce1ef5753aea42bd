package audit

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"time"
	"unicode/utf16"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// pageSize bounds what is in memory at once, since an entry may hold a 64 KiB payload.
const pageSize = 128

// pages splits the numbers first to last.
func pages(first, last int64) iter.Seq2[int64, int64] {
	return func(yield func(int64, int64) bool) {
		for ; first <= last && yield(first, min(first+pageSize-1, last)); first += pageSize {
		}
	}
}

// Each visits the records numbered first to last, oldest first.
func Each(db storage.Database, first, last int64, visit func(Record) error) error {
	for from, to := range pages(max(first, 1), last) {
		records, err := Read(db, from, to)
		for i := 0; i < len(records) && err == nil; i++ {
			err = visit(records[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Export writes the chain up to end as JSON Lines: the checkpoint, then each record.
func Export(db storage.Database, end pulse.Checkpoint, to io.Writer) error {
	if end.ChainLength == 0 {
		return errors.New("the log is empty")
	}
	checkpoint, err := json.Marshal(end)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(to)
	if _, err := out.Write(append(checkpoint, '\n')); err != nil {
		return err
	}
	for first, last := range pages(1, end.ChainLength) {
		links, err := db.Links(first, last)
		if err != nil {
			return err
		}
		for _, link := range links {
			_, err := fmt.Fprintf(out, `{"receipt":%s,"entry":%s}`+"\n", link.Receipt, Printable(link.Entry))
			if err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// JSON lets these stand in a string, but a terminal obeys them, or reorders the text around them.
var controls = regexp.MustCompile(`[\x7f-\x9f\p{Cf}]`)

// Printable returns JSON text with the same value, and safe to print.
func Printable(text []byte) []byte {
	if !slices.ContainsFunc(text, func(b byte) bool { return b > '~' }) {
		return text
	}
	return controls.ReplaceAllFunc(text, func(control []byte) (escaped []byte) {
		for _, unit := range utf16.Encode(bytes.Runes(control)) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		return escaped
	})
}

// ExportCSV writes the chain for a spreadsheet. It is for reading: only Export's form can be verified.
func ExportCSV(db storage.Database, end pulse.Checkpoint, to io.Writer) error {
	// Without a byte order mark, Excel does not take the file for UTF-8.
	if _, err := io.WriteString(to, "\uFEFF"); err != nil {
		return err
	}
	out := csv.NewWriter(to)
	err := out.Write([]string{
		"sequence", "time", "outcome", "delegate", "route", "id", "amount", "payload", "reason", "output_sha256",
	})
	err = errors.Join(err, Each(db, 1, end.ChainLength, func(r Record) error {
		e, output := r.Entry, ""
		if e.OutputHash != (pulse.Hash{}) {
			output = e.OutputHash.String()
		}
		row := []string{
			strconv.FormatInt(r.Receipt.Sequence, 10), r.Receipt.IssuedAt.Time().UTC().Format(time.RFC3339),
			r.Receipt.Outcome, e.Delegate, e.Route, e.ID, e.Amount, e.Payload, e.Reason, output,
		}
		for i, cell := range row {
			row[i] = asText(cell)
		}
		return out.Write(row)
	}))
	out.Flush()
	return errors.Join(err, out.Error())
}

// Where lists are split at semicolons, a cell can also begin after one.
var formulaStart = regexp.MustCompile(`(^|;)([ "]*[=+\-@＝＋－＠])`)

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string { return formulaStart.ReplaceAllString(payload.Escape(cell), "$1'$2") }
