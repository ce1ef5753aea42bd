package lines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

func (p *Plan) column(wanted func(payload.Field) bool) int {
	return slices.IndexFunc(p.form.LineFields(), wanted)
}

// payee is taken to be a row's first text.
func (p *Plan) payee(row []string) string {
	if p.payeeColumn >= len(row) {
		return "" // the route had fewer fields then
	}
	return strings.ToLower(row[p.payeeColumn])
}

// checkNoneChanged refuses a retry in which a line that was sent has given way to one like it.
func (p *Plan) checkNoneChanged(open []record, leftOver [][]string) error {
	owed := owedRows(open, takeAlike)
	isOwed := func(line int) bool { return takeSame(&owed, p.Rows[line-1]) }
	var changed []int
	for _, line := range slices.DeleteFunc(slices.Clone(p.Due), isOwed) {
		row := p.Rows[line-1]
		isOriginal := func(sent []string) bool { return p.payee(sent) == p.payee(row) || isCorrection(sent, row) }
		if !takeAlike(&owed, row) && slices.ContainsFunc(leftOver, isOriginal) {
			changed = append(changed, line)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return &Conflict{reason: fmt.Sprintf("this batch continues request %s, but seems to change what that paid, "+
		"or may have paid, in %s (put it back as it was, and send any further payment as a batch of its own)",
		open[0].ID, outcome.NameLines(changed))}
}

// noteDoubts finds the due lines whose payee is that of one of these rows.
func (p *Plan) noteDoubts(sent [][]string) {
	payees := map[string]bool{}
	for _, row := range sent {
		payees[p.payee(row)] = true
	}
	for _, line := range p.Due {
		if payees[p.payee(p.Rows[line-1])] {
			p.Doubtful = append(p.Doubtful, line)
		}
	}
}

// Facts tell the owner how the batch stands to earlier ones.
func (p *Plan) Facts() (facts []document.Fact) {
	if p == nil {
		return nil
	}
	var skipped []int
	for i := range p.Rows {
		if p.PaidBy[i+1] != "" {
			skipped = append(skipped, i+1)
		}
	}
	if len(skipped) > 0 {
		text := fmt.Sprintf("%d of %d", len(skipped), len(p.Rows))
		if p.skipped > 0 {
			text += ", for " + p.form.FormatAmount(p.skipped)
		}
		text += ": " + outcome.NameLines(skipped)
		label := "Paid by an earlier try, and not sent again"
		facts = append(facts, document.Fact{Label: label, Text: text, Alarm: true})
	}
	if len(p.Doubtful) > 0 {
		label := "An unfinished batch may have paid the same people"
		facts = append(facts, document.Fact{Label: label, Text: outcome.NameLines(p.Doubtful), Alarm: true})
	}
	return facts
}
