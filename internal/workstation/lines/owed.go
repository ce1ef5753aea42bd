package lines

import (
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
)

// sentRows returns the rows that these requests paid, or may have.
func sentRows(records []record) (rows [][]string) {
	for _, r := range records {
		for _, line := range r.lines {
			if line.PaidBy == "" && line.State != outcome.LineNotPaid {
				rows = append(rows, line.Values)
			}
		}
	}
	return rows
}

// owedRows returns the rows that a run has not paid, as they were last tried.
func owedRows(records []record) (owed [][]string) {
	for _, r := range records {
		var failed [][]string
		for _, line := range r.lines {
			if line.PaidBy == "" {
				takeAlike(&owed, line.Values)
			}
			if line.State == outcome.LineNotPaid {
				failed = append(failed, line.Values)
			}
		}
		owed = append(owed, failed...)
	}
	return owed
}

// takeAlike removes the row that is this one or, failing that, differs from it in one value, as a correction does.
func takeAlike(rows *[][]string, row []string) bool {
	at := slices.IndexFunc(*rows, func(other []string) bool { return slices.Equal(other, row) })
	if at < 0 {
		at = slices.IndexFunc(*rows, func(other []string) bool { return isCorrection(other, row) })
	}
	if at >= 0 {
		*rows = slices.Delete(*rows, at, at+1)
	}
	return at >= 0
}

func isCorrection(before, after []string) bool {
	same, changed := 0, 0
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			changed++
		} else if before[i] != "" {
			same++
		}
	}
	return changed == 1 && same > 0
}

// isFinished reports whether a run's last request was paid in full, and either
// made up for all that was owed or stood for the whole batch.
func isFinished(records []record) bool {
	last := records[len(records)-1]
	if last.lines.Outcome() != outcome.Allow {
		return false
	}
	if slices.ContainsFunc(records, func(r record) bool { return r.lines.Any(outcome.LineUnknown) }) {
		return false
	}
	return len(last.lines) == len(sentRows(records)) || len(owedRows(records)) == 0
}
