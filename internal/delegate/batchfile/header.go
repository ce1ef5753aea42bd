package batchfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// column is what a heading means.
type column struct {
	heading  string
	field    *payload.Field // nil if the column is not read
	currency bool           // it says what currency each row is in
}

// words splits text into its lower-case words, numbers and currency signs.
func words(text string) []string {
	return wordPattern().FindAllString(strings.ToLower(norm.NFKC.String(text)), -1)
}

var (
	wordPattern = lazy(`[\pL\pM\pN]+|[\p{Sc}%]`)
	bracketed   = lazy(`[(\[（].*[)\]）]`)
)

func squeezed(text string) string { return strings.Join(words(text), "") }

func namesOf(field payload.Field) []string {
	return slices.DeleteFunc([]string{squeezed(field.Name), squeezed(field.Label)}, func(name string) bool {
		return name == ""
	})
}

// besideName returns what a heading holds before or after a field's name, as "eur" in "Amount (EUR)".
func besideName(field payload.Field, heading string) (rest string, found bool) {
	parts := words(heading)
	parts = parts[:min(len(parts), 24)]
	names := namesOf(field)
	for cut := range parts {
		end := len(parts) - cut
		for _, halves := range [][2][]string{{parts[:end], parts[end:]}, {parts[cut:], parts[:cut]}} {
			if slices.Contains(names, strings.Join(halves[0], "")) {
				return unitLead().ReplaceAllString(strings.Join(halves[1], " "), ""), true
			}
		}
	}
	return "", false
}

var unitLead = lazy(`^(in|en|em|w|v|в) `)

// fieldCalled finds the field that a heading names, if need be with the route's currency or a remark in brackets.
func (r *reader) fieldCalled(heading string) *payload.Field {
	for _, field := range r.fields {
		if slices.Contains(namesOf(field), squeezed(heading)) {
			return &field
		}
	}
	for _, field := range r.fields {
		unit, found := besideName(field, heading)
		isText := field.Type == payload.Text || field.Type == payload.Choice
		if found && field.Type == payload.Money && r.isOwnCurrency(unit) ||
			found && isText && slices.Contains(namesOf(field), squeezed(bracketed().ReplaceAllString(heading, ""))) {
			return &field
		}
	}
	return nil
}

// headerFit is how well a row serves as the header.
type headerFit struct {
	named int  // fields that it names
	whole bool // it names all that are required
}

func (f headerFit) beats(other headerFit) bool {
	return f.whole && !other.whole || f.whole == other.whole && f.named > other.named
}

func (r *reader) fit(header row) (fit headerFit) {
	named := map[string]bool{}
	for _, heading := range header.filled() {
		if len(heading) > 512 {
			continue
		}
		if field := r.fieldCalled(heading); field != nil {
			named[field.Name] = true
		}
	}
	lacks := slices.ContainsFunc(r.fields, func(f payload.Field) bool { return !f.Optional && !named[f.Name] })
	return headerFit{len(named), len(named) > 0 && !lacks}
}

func (r *reader) errNoHeader() error {
	return fmt.Errorf("the batch file needs a header row that names its columns: route %s takes %s",
		r.form.Route, r.form.Usage())
}

func (r *reader) columnOf(field string) int {
	return slices.IndexFunc(r.columns, func(c column) bool { return c.field != nil && c.field.Name == field })
}

func (r *reader) readHeader(t table) error {
	var problems, ignored []string
	for _, c := range t.header.cells {
		field := r.fieldCalled(c.text)
		if field != nil && r.columnOf(field.Name) >= 0 {
			problems = append(problems, fmt.Sprintf("column %s is repeated: remove one", payload.Quote(c.text)))
		} else if field != nil && c.fault != "" {
			problems = append(problems, fmt.Sprintf("column %s %s", payload.Quote(c.text), c.fault))
		}
		r.columns = append(r.columns, column{heading: c.text, field: field})
	}
	// What stands past the last heading is more likely a value that was split than a column.
	for r.columns[len(r.columns)-1].heading == "" {
		r.columns = r.columns[:len(r.columns)-1]
	}
	for i, c := range r.columns {
		if c.field != nil {
			continue
		}
		isUsed := slices.ContainsFunc(t.body, func(row row) bool { return row.cell(i).text != "" })
		problem := r.nearMiss(c.heading)
		switch {
		case problem != "" && (isUsed || !r.fit(t.header).whole):
			problems = append(problems, fmt.Sprintf("column %s %s", payload.Quote(c.heading), problem))
		case r.form.Currency != "" && holdsCurrencies(c.heading, i, t.body):
			r.columns[i].currency = true
		case c.heading != "":
			ignored = append(ignored, payload.Quote(c.heading))
		case isUsed:
			ignored = append(ignored, fmt.Sprintf("number %d, which has no heading", i+1))
		}
	}
	if t.header.fault != "" {
		problems = append(problems, t.header.fault)
	}
	if len(problems) > 0 {
		r.refuse(t.header.line, "%s", strings.Join(problems[:min(len(problems), maxProblemsShown)], "; "))
	}
	if !r.fit(t.header).whole {
		r.refuse(t.header.line, "%v", r.errNoHeader())
		return r.refusal()
	}
	if len(ignored) > 0 {
		r.note("Ignored columns, which the route does not take and the owner will not see: %s.",
			strings.Join(ignored, ", "))
	}
	return nil
}

// nearMiss says why a heading that names no field cannot be ignored either.
func (r *reader) nearMiss(heading string) string {
	typed, parts := squeezed(heading), words(heading)
	if typed == "" || len(typed) > 512 {
		return ""
	}
	for _, field := range r.form.OwnFields() {
		if slices.Contains(namesOf(field), typed) {
			return fmt.Sprintf("is given once for the whole act: remove it, and give %s=VALUE", field.Name)
		}
	}
	for _, field := range r.fields {
		unread := r.columnOf(field.Name) < 0
		unit, beside := besideName(field, heading)
		if beside && field.Type == payload.Money && (isUnit(unit) || unread && bracketed().MatchString(heading)) {
			return fmt.Sprintf("is in %s, and the route pays in %s: convert it, and name the column %s",
				payload.Quote(strings.ToUpper(unit)), r.form.Currency, field.Name)
		}
		for _, name := range namesOf(field) {
			shortened := len(parts[0]) >= 3 && strings.HasPrefix(name, parts[0])
			misspelt := isMisspelt(squeezed(bracketed().ReplaceAllString(heading, "")), name)
			if unread && (beside || shortened || misspelt) || misspelt && len(name) > 5 {
				return fmt.Sprintf("is nearly the field %s: name it so, or remove it", field.Name)
			}
		}
	}
	return ""
}

// isMisspelt allows one slip in a name of four letters, and two from seven.
func isMisspelt(typed, name string) bool {
	letters := []rune(name)
	return withinEdits([]rune(typed), letters, min((len(letters)-1)/3, 2)) ||
		strings.TrimRightFunc(typed, unicode.IsDigit) == name
}

// withinEdits counts a letter added, dropped or changed, or two swapped, as one edit.
func withinEdits(a, b []rune, edits int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= edits
	}
	if edits == 0 {
		return false
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1) || withinEdits(a[1:], b[1:], edits-1) ||
		swapped && withinEdits(a[2:], b[2:], edits-1)
}
