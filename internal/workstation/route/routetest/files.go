package routetest

import (
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// InputWithFile returns the input for an act with one file, and any other values.
func InputWithFile(t testing.TB, r *route.Route, field, name, text string, args ...payload.Arg) route.Input {
	var files route.Files
	declared, _ := r.Form.Field(field)
	file := Must(Must(route.OpenSpool(t.TempDir())).Stage(&files, declared, name, strings.NewReader(text)))
	in := InputFor(r, append(args, file)...)
	in.Files = files
	return in
}
