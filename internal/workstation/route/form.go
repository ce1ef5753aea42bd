package route

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
	"github.com/dustin/go-humanize"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// IdempotencyKeyName is the placeholder for an act's idempotency key, so no field may take it.
const IdempotencyKeyName = "idempotency_key"

// fieldDefinition is one [[field]] or [[line]] table.
type fieldDefinition struct {
	Description string // for delegates; not in the hash

	Name, Label, Type, Pattern string
	Optional, Multiple         bool
	Choices                    []string
	Min, Max                   any
}

// fieldKey returns the key in the file of the form's field number i.
func (c *Common) fieldKey(i int) string {
	if i < len(c.Field) {
		return fmt.Sprint("field.", i)
	}
	return fmt.Sprint("line.", i-len(c.Field))
}

// check reports a mistake in the form at the line that caused it.
func (c *Common) check(form payload.Form, src source) error {
	var mistake *payload.DefinitionError
	err := form.Check()
	switch {
	case !errors.As(err, &mistake):
		return err
	case mistake.Field < 0:
		return src.at(mistake.Key, err)
	default:
		return src.at(c.fieldKey(mistake.Field)+"."+mistake.Key, err)
	}
}

func (c *Common) form(name string, src source) (form payload.Form, err error) {
	form = payload.Form{
		Route:    name,
		Title:    cmp.Or(payload.TidyCaption(c.Title), name),
		Amount:   strings.ToLower(strings.TrimSpace(c.Amount)),
		Currency: strings.ToUpper(strings.TrimSpace(c.Currency)),
	}
	digits, known := currency.GetDigits(form.Currency)
	switch {
	case c.Decimals != nil:
		form.Decimals = *c.Decimals
	case known:
		form.Decimals = int64(digits)
	case form.Currency != "":
		return form, src.at("currency", fmt.Errorf("%s is not an ISO 4217 currency: "+
			"correct it, or say how many decimals it has with decimals = N", payload.Quote(form.Currency)))
	}
	// Amounts can be read only once the currency is sound.
	currencyOnly := payload.Form{Route: name, Title: form.Title, Currency: form.Currency, Decimals: form.Decimals}
	if err := c.check(currencyOnly, src); err != nil {
		return form, err
	}
	var money []string
	for i, defined := range slices.Concat(c.Field, c.Line) {
		field, key, err := defined.field(form)
		if err != nil {
			return form, src.at(c.fieldKey(i)+"."+key, err)
		}
		field.PerLine = i >= len(c.Field)
		form.Fields = append(form.Fields, field)
		if field.Type == payload.Money {
			money = append(money, field.Name)
		}
	}
	if form.Amount == "" && len(money) == 1 {
		form.Amount = money[0]
	}
	if c.Budget != nil {
		form.Budget, err = form.ParseAmount(text(c.Budget))
		if err == nil && (form.Budget == 0 || !form.HasAmount()) {
			err = errors.New("needs a money field, and must be more than zero")
		}
		if err != nil {
			return form, src.at("budget", fmt.Errorf("budget %w", err))
		}
	}
	return form, c.check(form, src)
}

// field returns the field, or the key of the setting that is wrong.
func (d fieldDefinition) field(form payload.Form) (field payload.Field, key string, err error) {
	field = payload.Field{
		Name: strings.ToLower(strings.TrimSpace(d.Name)), Label: payload.TidyCaption(d.Label),
		Optional: d.Optional, Multiple: d.Multiple, Choices: d.Choices, Pattern: d.Pattern,
	}
	if field.Name == IdempotencyKeyName {
		return field, "name", fmt.Errorf("%s is the gate's own value: choose another name", IdempotencyKeyName)
	}
	field.Type, err = payload.ParseType(cmp.Or(d.Type, "text"))
	if err != nil {
		return field, "type", err
	}
	field.Min, err = bound(d.Min, field.Type, form)
	if err != nil {
		return field, "min", fmt.Errorf("min %w", err)
	}
	field.Max, err = bound(d.Max, field.Type, form)
	if err == nil && d.Max != nil && field.Max == 0 {
		err = errors.New("must be more than zero")
	}
	if err != nil {
		return field, "max", fmt.Errorf("max %w", err)
	}
	return field, "", nil
}

// bound reads a min or max in the unit of the field's type.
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
		if err != nil || strings.Contains(text(value), ",") || size > payload.MaxFileBytes {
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

// text gives a setting that may be a number or text as text.
func text(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.TrimSpace(fmt.Sprint(value))
}
