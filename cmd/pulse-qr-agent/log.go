package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

type logCommands struct {
	Show   logShowCommand   `cmd:"" default:"withargs" help:"Show the latest entries."`
	Export logExportCommand `cmd:"" help:"Write the whole log to standard output."`
	Verify logVerifyCommand `cmd:"" help:"Check a log from public keys alone."`
}

// readLog needs neither the passphrase nor the folder's lock.
func (h *home) readLog(use func(*sqlstore.DB, pulse.Checkpoint) error) error {
	db, err := sqlstore.OpenToRead(filepath.Join(h.dir(), statedir.Database))
	if errors.Is(err, os.ErrNotExist) {
		return workstation.ErrNotSetUp
	} else if err != nil {
		return err
	}
	defer db.Close()
	end, err := audit.End(db)
	if err != nil {
		return err
	}
	return use(db, end)
}

type logShowCommand struct {
	Count int64 `short:"n" default:"20" help:"How many."`
	JSON  bool  `help:"Print each whole, as a JSON line."`
}

func (c *logShowCommand) Run(h *home) error {
	return h.readLog(func(db *sqlstore.DB, end pulse.Checkpoint) error {
		return audit.Each(db, end.ChainLength-c.Count+1, end.ChainLength, func(r audit.Record) error {
			if c.JSON {
				line, err := json.Marshal(r)
				return report(err, string(audit.Printable(line)))
			}
			fmt.Printf(
				"%5d  %s  %-14s  %s\n",
				r.Receipt.Sequence,
				r.Receipt.IssuedAt.Time().Format(time.DateTime),
				payload.Escape(r.Receipt.Outcome),
				r.Summary(),
			)
			for line := range strings.Lines(r.Entry.Payload) {
				fmt.Printf("%44s%s\n", "", payload.EscapeMessage(strings.TrimSuffix(line, "\n")))
			}
			return nil
		})
	})
}

type logExportCommand struct {
	Format string `enum:"jsonl,csv" default:"jsonl" help:"jsonl can be verified; csv is for a spreadsheet."`
}

func (c *logExportCommand) Run(h *home) error {
	return h.readLog(func(db *sqlstore.DB, end pulse.Checkpoint) error {
		if c.Format == "csv" {
			return audit.ExportCSV(db, end, os.Stdout)
		}
		err := audit.Export(db, end, os.Stdout)
		if err == nil {
			fmt.Fprintln(
				os.Stderr,
				"Check it on any machine with: pulse-qr-agent log verify FILE --executor",
				end.ExecutorKey,
			)
		}
		return err
	})
}

type logVerifyCommand struct {
	File     *os.File   `arg:"" optional:"" help:"An export, or - for standard input. Default: this gate's own log."`
	Executor typedKey   `placeholder:"KEY" help:"The gate's public key, as status shows it. Needed with a file."`
	Owner    []typedKey `placeholder:"KEY" help:"Accept only these owners' keys."`
}

func (c *logVerifyCommand) Run(h *home) error {
	if c.File != nil {
		if c.Executor == (typedKey{}) {
			return errors.New("anyone can sign a log, so give the key that you trust with --executor; " +
				"the workstation's status shows it")
		}
		return c.verify(terminal.AsText(c.File))
	}
	return h.readLog(func(db *sqlstore.DB, end pulse.Checkpoint) error {
		if c.Executor == (typedKey{}) {
			c.Executor.PublicKey = end.ExecutorKey
		}
		exported, exporting := io.Pipe()
		defer exported.Close()
		go func() { exporting.CloseWithError(audit.Export(db, end, exporting)) }()
		return c.verify(exported)
	})
}

func (c *logVerifyCommand) verify(log io.Reader) error {
	var owners []pulse.PublicKey
	for _, owner := range c.Owner {
		owners = append(owners, owner.PublicKey)
	}
	found, err := audit.Verify(log, c.Executor.PublicKey, owners)
	if err != nil {
		return errors.New(payload.Escape(err.Error()))
	}
	fmt.Printf(
		"The log is whole: %d entries, %d of them approved acts.\nHead:     %s\nExecutor: %s\n",
		found.End.ChainLength,
		found.Acts,
		found.End.ChainHead.Tag(),
		c.Executor,
	)
	for _, owner := range found.Owners {
		fmt.Println("Owner:   ", owner)
	}
	return nil
}
