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
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/backup"
	"github.com/pulse-qr/pulse-qr/internal/workstation/integrity"
	"github.com/pulse-qr/pulse-qr/internal/workstation/journal"
	"github.com/pulse-qr/pulse-qr/pulse"
)

type logCommands struct {
	Show      logShowCommand      `cmd:"" default:"withargs" help:"Show the latest entries."`
	Documents logDocumentsCommand `cmd:"" help:"Show what the owner read of an act. It needs the passphrase."`
	Export    logExportCommand    `cmd:"" help:"Write the whole log to standard output."`
	Verify    logVerifyCommand    `cmd:"" help:"Check a log from public keys alone."`
}

// readLog needs neither the passphrase, nor the folder's lock, nor room on its disk.
func (h *home) readLog(use func(audit.Selection) error) error {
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
	return use(audit.Selection{DB: db, End: end})
}

type logFilterFlags struct {
	Since    string `placeholder:"WHEN" help:"Only from then on: a date, a time, yesterday, 2h or \"3 days\"."`
	Route    string `placeholder:"NAME" help:"Only this route's entries."`
	Delegate string `placeholder:"NAME|KEY" help:"Only this delegate's entries."`
}

func (f logFilterFlags) read(h *home, use func(audit.Selection) error) (err error) {
	filter := audit.Filter{Route: f.Route, Delegate: f.Delegate}
	if key := new(typedKey); key.UnmarshalText([]byte(f.Delegate)) == nil {
		filter.Delegate, filter.DelegateKey = "", key.PublicKey
	}
	if f.Since != "" {
		filter.Since, err = audit.ParseSince(f.Since, time.Now())
		if err != nil {
			return fmt.Errorf("--since: %w", err)
		}
	}
	return h.readLog(func(log audit.Selection) error {
		log.Filter = filter
		return use(log)
	})
}

type logShowCommand struct {
	Count *int64 `short:"n" placeholder:"N" help:"How many. The default is 20, or all with --since."`
	JSON  bool   `help:"Print each whole, as a JSON line."`

	logFilterFlags `embed:""`
}

func (c *logShowCommand) Run(h *home) error {
	return c.read(h, func(log audit.Selection) error {
		filtered, shown := !log.Whole(), 0
		switch {
		case c.Count != nil && *c.Count <= 0:
			return nil
		case c.Count != nil:
			log.Latest = *c.Count
		case c.Since == "":
			log.Latest = 20
		}
		err := log.Each(func(r audit.Record) error {
			shown++
			return c.show(r)
		})
		if err == nil && filtered && shown == 0 {
			fmt.Fprintf(os.Stderr, "None of the log's %d entries matches.\n", log.End.ChainLength)
		}
		return err
	})
}

func (c *logShowCommand) show(r audit.Record) error {
	if c.JSON {
		line, err := json.Marshal(r)
		return report(err, string(audit.Printable(line)))
	}
	printRecord(r)
	return nil
}

func printRecord(r audit.Record) {
	fmt.Printf("%5d  %s  %-18s  %s\n", r.Receipt.Sequence, r.Receipt.IssuedAt.Time().Format(time.DateTime),
		payload.Escape(r.Receipt.Outcome), r.Summary())
	for line := range strings.Lines(r.Entry.Payload) {
		fmt.Printf("%48s%s\n", "", payload.EscapeMessage(strings.TrimSuffix(line, "\n")))
	}
	if r.Entry.Documents != nil {
		for _, line := range describeList(*r.Entry.Documents) {
			fmt.Printf("%48s%s\n", "", payload.Escape(line))
		}
	}
}

func (h *home) openKeys() (*vault.Vault, error) {
	passphrase, err := h.askOnce()
	if err != nil {
		return nil, err
	}
	keys, err := backup.OpenKeys(h.dir(), passphrase)
	if err != nil {
		return nil, h.countIfWrong(err)
	}
	return keys, nil
}

type logExportCommand struct {
	Format    string `enum:"jsonl,csv" default:"jsonl" help:"jsonl can be verified; csv is for a spreadsheet."`
	Outputs   bool   `help:"Include what each program wrote. It needs the passphrase."`
	Documents bool   `help:"Include the texts that the owner read, in jsonl. It needs the passphrase."`

	logFilterFlags `embed:""`
}

func (c *logExportCommand) Run(h *home) error {
	return c.read(h, func(log audit.Selection) error {
		if err := c.unseal(h, &log); err != nil {
			return err
		}
		if c.Format == "csv" {
			return log.ExportCSV(os.Stdout)
		}
		if err := log.Export(os.Stdout); err != nil {
			return err
		}
		next := "This is a part of the log, and only a whole export can be verified."
		if log.Whole() {
			next = "Check it on any machine with: pulse-qr-agent log verify FILE --executor " +
				log.End.ExecutorKey.String()
		}
		fmt.Fprintln(os.Stderr, next)
		return nil
	})
}

// unseal lets the export have the sealed parts that were asked for.
func (c *logExportCommand) unseal(h *home, log *audit.Selection) error {
	switch {
	case c.Documents && c.Format == "csv":
		return errors.New("a spreadsheet's cell cannot hold a document: leave out --format csv")
	case !c.Outputs && !c.Documents:
		return nil
	}
	keys, err := h.openKeys()
	if err != nil {
		return err
	}
	if c.Outputs {
		log.Outputs = journal.Outputs(log.DB, keys)
	}
	if c.Documents {
		log.Sealer = keys
	}
	return nil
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
	mark := integrity.ReadMark(h.dir())
	return h.readLog(func(log audit.Selection) error {
		if err := mark.Check(log.DB); err != nil {
			return integrity.Damaged(err)
		}
		if c.Executor == (typedKey{}) {
			c.Executor.PublicKey = log.End.ExecutorKey
		}
		withDocuments, err := log.CheckStoredDocuments()
		if err != nil {
			return err
		}
		exported, exporting := io.Pipe()
		defer exported.Close()
		go func() { exporting.CloseWithError(log.Export(exporting)) }()
		err = c.verify(exported)
		if err == nil && withDocuments > 0 {
			fmt.Printf("The stored documents of %d entries have the hashes that the log signs.\n", withDocuments)
		}
		return err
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
		if phone := found.Phones[owner.ID()]; phone.Browser {
			fmt.Println("Phone:   ", payload.Escape(phone.Name()))
		}
	}
	for _, ticket := range found.Tickets {
		facts := append([]string{fmt.Sprintf("%s (%s), acts: %d", ticket.Delegate, ticket.Key, ticket.Acts)},
			ticket.Spent...)
		if !ticket.LabelsSigned {
			facts = append(facts, "from release 0.1, so only the workstation vouches for the name and the currency")
		}
		fmt.Println("Ticket:  ", payload.Escape(strings.Join(facts, "; ")))
	}
	return nil
}
