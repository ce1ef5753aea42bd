// Package payload says what an act is, in the same words on the workstation
// and on the phone.
//
// A [Form] is what the phone learns of a route at enrolment. The workstation
// turns a delegate's values into a payload with [Form.Compose]. Both sides then
// read it with [Form.Parse], which works out the amount and the lines to show
// from the payload's own bytes.
//
// A payload is UTF-8: a "name=value" line for each field given, in the form's
// order. A batch follows after an empty line, as a row of field names and then
// a row for each of its lines, with tabs between the cells. In a value, only a
// backslash and a line break are escaped. An act has exactly one payload.
package payload

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Limits on forms and payloads.
const (
	MaxBytes     = 64 << 10  // of a payload
	MaxFormBytes = 8 << 10   // of an encoded form
	MaxFields    = 32        // of a form
	MaxLines     = 1000      // of a batch
	MaxFiles     = 100       // in one field
	MaxAmount    = 1<<53 - 1 // in minor units
	maxDecimals  = 9

	// defaultBudget is 1,000.00 in a currency with cents.
	defaultBudget = 100_000
)

// Type is the kind of value that a field takes.
type Type uint8

// The field types.
const (
	Text      Type = iota // one line, without control characters
	Multiline             // any text, kept byte for byte
	Choice
	Integer
	Money
	File
	Object  // a JSON object; only a kind of route declares one
	Command // a program and its arguments, as a JSON list; likewise
)

var typeNames = []string{"text", "multiline", "choice", "integer", "money", "file", "object", "command"}

func (t Type) String() string { return typeNames[t] }

// ParseType returns the type that a route file calls name.
func ParseType(name string) (Type, error) {
	i := slices.Index(typeNames[:Object], strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return 0, fmt.Errorf("type %s is not one of %s", Quote(name), strings.Join(typeNames[:Object], ", "))
	}
	return Type(i), nil
}

// Field declares one value of an act.
type Field struct {
	Name     string
	Label    string // shown to the owner; the name if empty
	Type     Type
	Optional bool
	Multiple bool // a file field that takes up to MaxFiles
	PerLine  bool // given once for each line of a batch
	// LeadsArgument is set if the value begins one of the program's arguments.
	// It then cannot start as an option or a response file does.
	LeadsArgument bool
	Choices       []string
	Members       []Member // of an object
	Pattern       string   // a regular expression that all of a text must match
	// Min and Max bound an integer, an amount in minor units, a text's length
	// in characters or a file's or object's size in bytes. A Max of 0 is no bound.
	Min, Max int64
}

// Form is a route as the owner's phone knows it.
type Form struct {
	Route    string
	Title    string
	Practice bool // the money is simulated
	Fields   []Field
	Amount   string // the field that counts against the budget, if any
	Currency string
	Decimals int64    // digits of the currency's minor unit
	Budget   int64    // suggested, in minor units; 0 for the default
	Digest   [32]byte // of all else that defines the route
}

// Hash is the routeHash that a ticket names.
func (f Form) Hash() [32]byte { return sha256.Sum256(f.Encode()) }

// HasAmount reports whether the route's acts spend a budget.
func (f Form) HasAmount() bool { return f.Amount != "" }

// SuggestedBudget is the cap to offer the owner at enrolment, in minor units.
func (f Form) SuggestedBudget() int64 {
	switch {
	case !f.HasAmount():
		return 0
	case f.Budget > 0:
		return f.Budget
	}
	return defaultBudget
}

// Field finds a field by its name as a person types it.
func (f Form) Field(name string) (Field, bool) {
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
	i := slices.IndexFunc(f.Fields, func(field Field) bool { return field.Name == name })
	if i < 0 {
		return Field{}, false
	}
	return f.Fields[i], true
}

// OwnFields are the fields that an act has once.
func (f Form) OwnFields() []Field { return f.fields(false) }

// LineFields are the fields of each line of a batch. Most forms have none.
func (f Form) LineFields() []Field { return f.fields(true) }

func (f Form) fields(perLine bool) []Field {
	return slices.DeleteFunc(slices.Clone(f.Fields), func(field Field) bool { return field.PerLine != perLine })
}

var (
	routeName    = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)
	fieldName    = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	currencyCode = regexp.MustCompile(`^[A-Z]{3,8}$`)
)

// CheckRouteName says why name cannot be a route's name.
func CheckRouteName(name string) error {
	if len(name) > 48 || !routeName.MatchString(name) {
		return fmt.Errorf("%s cannot name a route: use up to 48 of a-z, 0-9, - and _", Quote(name))
	}
	return nil
}

// DefinitionError is a mistake in a form. Key and Field say where, in a route
// file's terms.
type DefinitionError struct {
	Field int // an index into Fields, or -1
	Key   string
	error
}

// Check returns the form's first mistake as a *[DefinitionError].
func (f Form) Check() error {
	mistake := func(key, format string, a ...any) error {
		return &DefinitionError{-1, key, fmt.Errorf(format, a...)}
	}
	if err := CheckRouteName(f.Route); err != nil {
		return &DefinitionError{-1, "", err}
	}
	if f.Title == "" || !isCaption(f.Title) {
		return mistake("title", "the title must be one line of up to 120 visible characters, without a backslash")
	}
	if len(f.Fields) > MaxFields {
		return mistake("field", "a route has at most %d fields", MaxFields)
	}
	for i, field := range f.Fields {
		if key, err := field.check(f.Fields[:i]); err != nil {
			return &DefinitionError{i, key, err}
		}
		if field.Type == Money && (f.Currency == "" || !f.HasAmount()) {
			return &DefinitionError{
				i, "type", errors.New(`a money field needs currency = "..." and amount = "..." at the top of the file`),
			}
		}
	}
	if f.Currency != "" && !currencyCode.MatchString(f.Currency) {
		return mistake("currency", "currency %s is not a code such as USD", Quote(f.Currency))
	}
	if f.Decimals < 0 || f.Decimals > maxDecimals {
		return mistake("decimals", "decimals must be from 0 to %d", maxDecimals)
	}
	amount, _ := f.Field(f.Amount)
	if f.HasAmount() && (amount.Name != f.Amount || amount.Type != Money || amount.Optional) {
		return mistake("amount",
			"amount must name a money field that is not optional, and %s is not one", Quote(f.Amount))
	}
	if f.Budget < 0 || f.Budget > MaxAmount {
		return mistake("budget", "the budget is out of range")
	}
	if len(f.Encode()) > MaxFormBytes {
		return mistake("field",
			"the fields take more than %d bytes to describe: shorten choices, patterns or labels", MaxFormBytes)
	}
	return nil
}

func (f Field) check(earlier []Field) (key string, err error) {
	isText := f.Type == Text || f.Type == Multiline
	switch {
	case len(f.Name) > 32 || !fieldName.MatchString(f.Name):
		return "name", fmt.Errorf("%s cannot name a field: use a letter, then up to 31 of a-z, 0-9 and _",
			Quote(f.Name))
	case slices.ContainsFunc(earlier, func(e Field) bool { return e.Name == f.Name }):
		return "name", fmt.Errorf("there is already a field named %s", f.Name)
	case !isCaption(f.Label):
		return "label", errors.New("a label must be one line of up to 120 visible characters, without a backslash")
	case slices.ContainsFunc(earlier, func(e Field) bool { return strings.EqualFold(e.Caption(), f.Caption()) }):
		return "label", fmt.Errorf("another field is also shown as %s: give each its own label", Quote(f.Caption()))
	case f.Type > Command:
		return "type", errors.New("unknown field type")
	case f.PerLine && (f.Type == File || f.Type == Multiline || f.Type >= Object):
		return "type", fmt.Errorf("a line of a batch cannot hold a %s field", f.Type)
	case f.Multiple && f.Type != File:
		return "multiple", errors.New("only a file field can take several values")
	case (f.Type == Choice) != (len(f.Choices) > 0):
		return "choices", errors.New(`type = "choice" and a list of choices go together`)
	case f.Pattern != "" && !isText:
		return "pattern", errors.New("only text has a pattern")
	case f.Min < 0 || f.Min > MaxAmount:
		return "min", errors.New("min is out of range")
	case f.Max < 0 || f.Max > MaxAmount || f.Max != 0 && f.Max < f.Min:
		return "max", errors.New("max is out of range, or below min")
	}
	if _, err := regexp.Compile(f.Pattern); err != nil {
		return "pattern", errors.New(Escape(err.Error()))
	}
	for i, choice := range f.Choices {
		if choice == "" || !isCaption(choice) || slices.Contains(f.Choices[:i], choice) {
			return "choices", fmt.Errorf("choice %s is empty, repeated or not plain text", Quote(choice))
		}
		if err := f.checkLead(choice); err != nil {
			return "choices", err
		}
	}
	return "", nil
}

// Caption is what the owner sees the field called.
func (f Field) Caption() string {
	if f.Label != "" {
		return f.Label
	}
	return strings.ToUpper(f.Name[:1]) + strings.ReplaceAll(f.Name[1:], "_", " ")
}

// TidyCaption removes the invisible characters that an editor or a paste can leave in a title or
// label.
func TidyCaption(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if isInvisible(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, norm.NFC.String(text))), " ")
}

// isCaption reports whether text can be shown as it is.
func isCaption(text string) bool {
	return len([]rune(text)) <= 120 && text == strings.TrimSpace(text) && text == Escape(text) &&
		!strings.ContainsFunc(text, isInvisible)
}
