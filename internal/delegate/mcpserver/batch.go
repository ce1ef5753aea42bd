package mcpserver

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pulse-qr/pulse-qr/client"
)

const (
	fileArgument     = "batch-file"
	encodingArgument = "batch-encoding"
	sheetArgument    = "batch-sheet"
	paymentsArgument = "batch-is-payment"
)

var batchFileSchemas = schema{
	fileArgument: schema{
		"type": "string",
		"description": "In place of " + batchArgument + ": the absolute path of a CSV or .xlsx file " +
			"with a header row. Prefer it to copying a file's lines.",
	},
	encodingArgument: schema{"type": "string", "description": "The file's code page, if it is not Unicode."},
	sheetArgument:    schema{"type": "string", "description": "The workbook's sheet, if several hold a batch."},
	paymentsArgument: schema{
		"type": "array", "items": schema{"type": "integer"},
		"description": "Lines of the file that were refused as doubtful, and that the user says are right as written.",
	},
}

// flagsAsArguments rewords a refusal's advice for a model, which has no command line.
var flagsAsArguments = strings.NewReplacer(
	"--encoding", encodingArgument, "--sheet", sheetArgument, "--is-payment", paymentsArgument,
)

// takeBatchFile moves the arguments about a batch's file into request.
func (a arguments) takeBatchFile(request *client.Request) (err error) {
	options := &request.BatchOptions
	for name, into := range map[string]*string{
		fileArgument: &request.BatchFile, encodingArgument: &options.Encoding, sheetArgument: &options.Sheet,
	} {
		*into, err = a.take(name)
		if err != nil {
			return err
		}
	}
	var lines []jsontext.Value
	if err := readNested(a[paymentsArgument], &lines, paymentsArgument, "a list of line numbers"); err != nil {
		return err
	}
	delete(a, paymentsArgument)
	for _, line := range lines {
		number, err := strconv.Atoi(strings.Trim(string(line), `"`))
		if err != nil {
			return fmt.Errorf("%s must be a list of line numbers", paymentsArgument)
		}
		options.Payments = append(options.Payments, number)
	}
	return checkOrdinary(fileArgument, request.BatchFile)
}

// withNotes adds what was left out of a batch's file to the reason, since a model sees no standard error.
func withNotes(result client.Result, notes []string) client.Result {
	result.Reason = strings.TrimSpace(flagsAsArguments.Replace(result.Reason) + "\n" + strings.Join(notes, "\n"))
	return result
}
