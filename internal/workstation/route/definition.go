package route

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bojanz/currency"
	"github.com/dustin/go-humanize"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

const (
	defaultTimeout = time.Minute
	maxTimeout     = 24 * time.Hour
)

// definition is a route file. A value of type any may be a number or text.
type definition struct {
	Title       string
	Description string

	Program      string
	Args         []string
	Stdin        string
	Reconcile    []string
	Pin          []string
	Env          map[string]string
	Secrets      []string
	Timeout      any
	UnknownExits []int `toml:"unknown_exits"`

	Amount   string
	Currency string
	Decimals *int64
	Budget   any

	Field []fieldDefinition
	Line  []fieldDefinition
}

type fieldDefinition struct {
	Name, Label, Type, Pattern string
	Optional                   bool
	Choices                    []string
	Min, Max                   any
}

// LoadFile loads one route, which is named after its file. A mistake is
// reported as "path:line: what is wrong".
func LoadFile(path string) (*Route, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name, err := NameOf(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", payload.Escape(path), err)
	}
	src, err := readSource(path)
	if err != nil {
		return nil, err
	}
	if err := checkPrivate(path); err != nil {
		return nil, err
	}
	var d definition
	if err := src.decode(&d); err != nil {
		return nil, err
	}
	r := &Route{Path: path, Description: strings.TrimSpace(d.Description), Secrets: slices.Compact(slices.Sorted(slices.Values(d.Secrets)))}
	if r.Form, err = d.form(name, src); err != nil {
		return nil, err
	}
	if r.program, err = d.program(&r.Form, src); err != nil {
		return nil, err
	}
	// The command has now marked the fields that begin an argument.
	if err := d.check(r.Form, src); err != nil {
		return nil, err
	}
	r.Form.Digest = d.digest(r)
	return r, nil
}

// NameOf returns the name of the route in a file, or says why it will not do.
func NameOf(path string) (string, error) {
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if slices.Contains([]string{Pay, SignGit, SignFile}, name) {
		return "", fmt.Errorf("%s is a built-in route: choose another name", name)
	}
	return name, payload.CheckRouteName(name)
}

func (d *definition) digest(r *Route) [32]byte {
	hash, p := sha256.New(), r.program
	for _, part := range [][]string{{d.Program, p.act.stdin.Name}, d.Args, d.Reconcile, d.Pin, r.Secrets} {
		fmt.Fprintf(hash, "%x\n", part)
	}
	fmt.Fprintf(hash, "%d %d %x %d\n", len(d.Args), p.timeout, d.Env, p.unknownExits)
	for _, pin := range p.pins {
		hash.Write(pin.sum[:])
	}
	return [32]byte(hash.Sum(nil))
}

func (d *definition) fieldKey(i int) string {
	if i < len(d.Field) {
		return fmt.Sprint("field.", i)
	}
	return fmt.Sprint("line.", i-len(d.Field))
}

func (d *definition) check(form payload.Form, src source) error {
	var mistake *payload.DefinitionError
	switch err := form.Check(); {
	case !errors.As(err, &mistake):
		return err
	case mistake.Field < 0:
		return src.at(mistake.Key, err)
	default:
		return src.at(d.fieldKey(mistake.Field)+"."+mistake.Key, err)
	}
}

func (d *definition) form(name string, src source) (form payload.Form, err error) {
	form = payload.Form{
		Route: name, Title: cmp.Or(payload.TidyCaption(d.Title), name),
		Amount: strings.ToLower(strings.TrimSpace(d.Amount)), Currency: strings.ToUpper(strings.TrimSpace(d.Currency)),
	}
	switch digits, known := currency.GetDigits(form.Currency); {
	case d.Decimals != nil:
		form.Decimals = *d.Decimals
	case known:
		form.Decimals = int64(digits)
	case form.Currency != "":
		return form, src.at("currency", fmt.Errorf("%s is not an ISO 4217 currency: correct it, or say how many decimals it has with decimals = N", payload.Quote(form.Currency)))
	}
	// Amounts can be read only once the currency is sound.
	if err := d.check(payload.Form{Route: name, Title: form.Title, Currency: form.Currency, Decimals: form.Decimals}, src); err != nil {
		return form, err
	}
	var money []string
	for i, defined := range slices.Concat(d.Field, d.Line) {
		field, key, err := defined.field(form)
		if err != nil {
			return form, src.at(d.fieldKey(i)+"."+key, err)
		}
		field.PerLine = i >= len(d.Field)
		form.Fields = append(form.Fields, field)
		if field.Type == payload.Money {
			money = append(money, field.Name)
		}
	}
	if form.Amount == "" && len(money) == 1 {
		form.Amount = money[0]
	}
	if d.Budget != nil {
		if form.Budget, err = form.ParseAmount(text(d.Budget)); err == nil && (form.Budget == 0 || !form.HasAmount()) {
			err = errors.New("needs a money field, and must be more than zero")
		}
		if err != nil {
			return form, src.at("budget", fmt.Errorf("budget %w", err))
		}
	}
	return form, d.check(form, src)
}

func (d fieldDefinition) field(form payload.Form) (field payload.Field, key string, err error) {
	field = payload.Field{
		Name: strings.ToLower(strings.TrimSpace(d.Name)), Label: payload.TidyCaption(d.Label),
		Optional: d.Optional, Choices: d.Choices, Pattern: d.Pattern,
	}
	if field.Name == idempotencyKey {
		return field, "name", fmt.Errorf("%s is the gate's own value: choose another name", idempotencyKey)
	}
	if field.Type, err = payload.ParseType(cmp.Or(d.Type, "text")); err != nil {
		return field, "type", err
	}
	if field.Min, err = bound(d.Min, field.Type, form); err != nil {
		return field, "min", fmt.Errorf("min %w", err)
	}
	if field.Max, err = bound(d.Max, field.Type, form); err == nil && d.Max != nil && field.Max == 0 {
		err = errors.New("must be more than zero")
	}
	if err != nil {
		return field, "max", fmt.Errorf("max %w", err)
	}
	return field, "", nil
}

func bound(value any, kind payload.Type, form payload.Form) (int64, error) {
	switch {
	case value == nil:
		return 0, nil
	case kind == payload.Choice:
		return 0, errors.New("does not apply to a choice")
	case kind == payload.Money:
		return form.ParseAmount(text(value))
	case kind == payload.File:
		// ParseBytes drops commas, and would read 1,5 GB as 15 GB.
		size, err := humanize.ParseBytes(text(value))
		if err != nil || strings.Contains(text(value), ",") || size > MaxFileBytes {
			return 0, errors.New(`must be a size up to 16 GiB, such as "1.5 GB"`)
		}
		return int64(size), nil
	}
	n, err := strconv.ParseInt(text(value), 10, 64)
	if err != nil {
		return 0, errors.New("must be a whole number")
	}
	return n, nil
}

func text(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func checkVariable(name string) error {
	if !variableName.MatchString(name) || strings.HasPrefix(name, fieldPrefix) || strings.HasPrefix(name, "PULSE_QR_") {
		return fmt.Errorf("%s cannot name an environment variable: use letters, digits and _, and leave %s and PULSE_QR_ to the gate", payload.Quote(name), fieldPrefix)
	}
	return nil
}

// environment returns what the program's environment holds for every act.
func (d *definition) environment(src source) (map[string]string, error) {
	env := baseEnv()
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		err := checkVariable(name)
		if strings.ContainsRune(d.Env[name], 0) {
			err = errors.New("a value cannot hold a NUL character")
		}
		if err != nil {
			return nil, src.at("env."+strings.ToLower(name), err)
		}
		env[name] = d.Env[name]
	}
	for i, name := range d.Secrets {
		err := checkVariable(name)
		if _, taken := env[name]; taken {
			err = fmt.Errorf("%s is already in the environment: give the secret another name", name)
		}
		if err != nil {
			return nil, src.at(fmt.Sprint("secrets.", i), err)
		}
	}
	return env, nil
}

func (d *definition) timeout() (time.Duration, error) {
	if d.Timeout == nil {
		return defaultTimeout, nil
	}
	typed := strings.ToLower(strings.ReplaceAll(text(d.Timeout), " ", ""))
	if _, isSeconds := d.Timeout.(int64); isSeconds {
		typed += "s"
	}
	timeout, err := time.ParseDuration(typed)
	if err != nil || timeout <= 0 || timeout > maxTimeout {
		return 0, errors.New(`the timeout must be a time up to 24 hours, such as "30s" or "5m"`)
	}
	return timeout, nil
}

func (d *definition) program(form *payload.Form, src source) (p *program, err error) {
	p = &program{dir: filepath.Dir(src.path), unknownExits: d.UnknownExits}
	if p.env, err = d.environment(src); err != nil {
		return nil, err
	}
	if p.timeout, err = d.timeout(); err != nil {
		return nil, src.at("timeout", err)
	}
	if d.Program == "" {
		return nil, src.at("program", errors.New(`the route needs program = "..." before its first table`))
	}
	var mistake *argumentError
	if p.act, mistake = p.command(append([]string{d.Program}, d.Args...), form); mistake != nil {
		if mistake.word == 0 {
			return nil, src.at("program", mistake.error)
		}
		return nil, src.at(fmt.Sprint("args.", mistake.word-1), mistake.error)
	}
	if len(d.Reconcile) > 0 {
		if p.reconcile, mistake = p.command(d.Reconcile, form); mistake != nil {
			return nil, src.at(fmt.Sprint("reconcile.", mistake.word), mistake.error)
		}
	}
	if d.Stdin != "" {
		var ok bool
		if p.act.stdin, ok = form.Field(d.Stdin); !ok || len(d.Line) > 0 {
			return nil, src.at("stdin", errors.New("stdin must name a field, in a route without a batch"))
		}
	}
	for i, path := range d.Pin {
		if err := p.pinFile(p.abs(path)); err != nil {
			return nil, src.at(fmt.Sprint("pin.", i), err)
		}
	}
	return p, nil
}
