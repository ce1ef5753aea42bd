package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
)

type logDocumentsCommand struct {
	Entry int64 `arg:"" optional:"" help:"Its number in the log. Default: the latest that has documents."`
}

func (c *logDocumentsCommand) Run(h *home) error {
	return h.readLog(func(log audit.Selection) error {
		record, err := c.find(log)
		if err != nil {
			return err
		}
		keys, err := h.openKeys()
		if err != nil {
			return err
		}
		bundle, err := audit.OpenDocuments(log.DB, keys, record.Entry)
		if err != nil {
			return fmt.Errorf("entry %d: %w", record.Receipt.Sequence, err)
		}
		printRecord(record)
		return printTexts(bundle)
	})
}

func (c *logDocumentsCommand) find(log audit.Selection) (found audit.Record, err error) {
	none := errors.New("no entry of the log has documents")
	if c.Entry != 0 {
		if c.Entry < 0 || c.Entry > log.End.ChainLength {
			return found, fmt.Errorf("the log has entries 1 to %d", log.End.ChainLength)
		}
		log.End.ChainLength, log.Latest, none = c.Entry, 1, fmt.Errorf("entry %d has no documents", c.Entry)
	}
	err = log.EachWithDocuments(func(r audit.Record) error {
		found = r
		return nil
	})
	if err == nil && found.Entry.Documents == nil {
		err = none
	}
	return found, err
}

// describeList gives a line, not yet escaped, for each thing that a list says.
func describeList(list document.List) (lines []string) {
	if list.Lead != "" {
		lines = append(lines, list.Lead)
	}
	for _, fact := range list.Facts {
		lines = append(lines, fact.Label+": "+fact.Text)
	}
	for _, entry := range list.Entries {
		if entry.NotShown != "" {
			lines = append(lines, fmt.Sprintf("NOT SHOWN: %s (%d bytes): %s", entry.Title, entry.Size, entry.NotShown))
		} else {
			lines = append(lines, fmt.Sprintf("document: %s (%d bytes)", entry.Title, entry.Size))
		}
	}
	return lines
}

// printTexts starts each line with a bar, so that none can pass for a title.
func printTexts(bundle document.Bundle) error {
	out := bufio.NewWriter(os.Stdout)
	for _, d := range bundle.Documents {
		if d.NotShown == "" {
			fmt.Fprintf(out, "\n%s:\n", payload.Escape(d.Title))
		}
		for line := range strings.Lines(d.Text) {
			fmt.Fprintln(out, "|", payload.EscapeMessage(strings.TrimSuffix(line, "\n")))
		}
	}
	return out.Flush()
}
