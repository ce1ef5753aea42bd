package child

import (
	"errors"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// lineNews tells the gate of one line of a batch. Without a state, it asks leave to send the line.
type lineNews struct {
	Line   int
	State  outcome.LineState
	Reason string
}

// BeginLine returns nil once the gate has journalled that the line is being sent.
// So a child whose gate has died sends no further line. Call it from Wait.
func (s *Session) BeginLine(line int) error {
	s.send(report{Line: &lineNews{Line: line}})
	switch leave := <-s.leaves; {
	case leave.Go:
		return nil
	case leave.Refusal != "":
		return errors.New(leave.Refusal)
	}
	return errors.New("the gate has gone")
}

// EndLine has the gate journal a line's outcome. Call it from Wait.
func (s *Session) EndLine(line int, state outcome.LineState, reason string) {
	s.send(report{Line: &lineNews{line, state, reason}})
}

// journalLine is the gate's side of both.
func (j *job) journalLine(news lineNews) {
	if news.State != "" {
		j.lines.End(news.Line, news.State, route.Redact(news.Reason, j.secrets))
		return
	}
	leave := order{Go: true}
	if err := j.lines.Begin(news.Line); err != nil {
		leave = order{Refusal: err.Error()}
	}
	_ = j.child.orders.Encode(leave) // a child that has gone ends the reports too
}
