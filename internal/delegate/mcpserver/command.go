package mcpserver

import (
	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

const aboutCommand = ": the program, and then each argument as an item of its own. No shell reads them, so " +
	`add no quotes; for pipes or wildcards use ["sh", "-c", "..."]. It gets no input`

// passCommand turns a command's list into the text that its field takes, which is that very JSON.
func (a arguments) passCommand(form payload.Form) {
	if field, ok := form.CommandField(); ok && a[field.Name].Kind() == '[' {
		a[field.Name], _ = json.Marshal(string(a[field.Name])) // it was read as JSON, so it is UTF-8
	}
}
