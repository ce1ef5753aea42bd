package phoneterm

import (
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
)

// describeList comes first, so that nothing pushes it out of sight.
func describeList(pg *terminal.Page, a *phone.ActView) {
	if a.List.Lead != "" {
		pg.Say("%s", payload.Escape(a.List.Lead))
	}
	for _, entry := range a.List.NotShown() {
		pg.Say("! NOT SHOWN: %s (%d bytes): %s. To approve is to acknowledge that.",
			payload.Escape(entry.Title), entry.Size, payload.Escape(entry.NotShown))
	}
	for _, fact := range a.List.Facts {
		pg.Field(payload.Escape(fact.Label), payload.Escape(fact.Text))
	}
}

func describeDocuments(pg *terminal.Page, a *phone.ActView) {
	for _, d := range a.Documents.Documents {
		if d.NotShown == "" {
			pg.Say("%s (%d bytes):", payload.Escape(d.Title), d.Size)
		}
		for line := range strings.Lines(d.Text) {
			pg.Body = append(pg.Body, "| "+payload.EscapeMessage(strings.TrimSuffix(line, "\n")))
		}
	}
}
