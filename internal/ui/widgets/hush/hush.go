// Package hush silences the standard log while Fyne initialises. Under the C
// locale Fyne logs an error then, which would precede every command's output.
//
// Go initialises ready packages in the order of their paths. This one needs only
// the log, so it comes before text/template, and so before Fyne's translations.
package hush

import (
	"io"
	"log"
)

var usual = log.Writer()

func init() { log.SetOutput(io.Discard) }

// End is for the init of a package that imports Fyne's widgets.
func End() { log.SetOutput(usual) }
