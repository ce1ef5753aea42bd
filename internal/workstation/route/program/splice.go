package program

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// A setting is a syntax that a placeholder can stand in, within one argument.
type setting struct {
	name    string
	special string // the characters that mean something there
	advice  string // NAME stands for the field's
}

const urlAdvice = "write {NAME:url}"

var (
	inJSON    = setting{"JSON", "\"\\\n\t", "write {NAME:json}, which brings its own quotes"}
	amidJSON  = setting{"JSON", "\"\\\n\t,:{}[]", inJSON.advice}
	inURLPath = setting{"a URL", "/\\?#%{}[] \n", urlAdvice}
	inURLHost = setting{"a URL", inURLPath.special + "@:", urlAdvice}
	inQuery   = setting{"a URL's query", "&;#%+{}[] \n", urlAdvice}
	inForm    = setting{"a form body", "&;%+\n", urlAdvice}
	inPart    = setting{"a form's part, where it could name a file", "@<;\"", "use --form-string"}
	inName    = setting{"a form field's name", "@=&", "put name= before it"}
	inHeader  = setting{"a header", "\n", urlAdvice}
)

var (
	// attached is an option with its value in the same argument.
	attached   = regexp.MustCompile(`^(--[\w-]+)=|^(-[dFH])`)
	dataOption = regexp.MustCompile(`^(-[a-zA-Z]*d|--(data(-raw|-binary|-ascii)?|post-data|body-data))$`)
	partOption = regexp.MustCompile(`^(-[a-zA-Z]*F|--form)$`)
	// These encode what follows the first "=" themselves.
	encodingOption = regexp.MustCompile(`^--(data-urlencode|url-query|form-string)$`)

	jsonStart = regexp.MustCompile(`\{\s*("|'|\w+\s*:)|\[\s*([\w.-]+\s*,\s*)*["{\[]|"\s*:\s*"?$|^[\w.-]+:=`)
	urlStart  = regexp.MustCompile(`[a-zA-Z]://[^\s"]*$|^[\w.:-]*/[^\s"?]*\?[^\s"]*$|\?[\w.\[\]-]+=[^\s"]*$`)
	formPair  = regexp.MustCompile(`^[\w.%\[\]-]+=`)
	morePairs = regexp.MustCompile(`&[\w.%\[\]-]+=`)
	escaped   = regexp.MustCompile(`\\.`)
)

// surroundings is the text around one placeholder, with a letter for each other placeholder.
type surroundings struct{ option, before, after string }

func surroundingsOf(previous, arg string, from, to int) surroundings {
	blank := func(text string) string { return placeholder.ReplaceAllString(text, "x") }
	s := surroundings{previous, blank(arg[:from]), blank(arg[to:])}
	if m := attached.FindStringSubmatch(s.before); m != nil {
		s.option, s.before = m[1]+m[2], s.before[len(m[0]):]
	}
	return s
}

func (s surroundings) inQuotes() bool {
	return strings.Count(escaped.ReplaceAllString(s.before, ""), `"`)%2 == 1
}

func (s surroundings) isJSON() bool {
	whole := s.before + s.after
	isBody := s.option == "--json" || dataOption.MatchString(s.option)
	return jsonStart.MatchString(s.before) || isBody && whole != "" && strings.ContainsAny(whole[:1], `{["`)
}

// webSetting returns the part of a web request that the placeholder is in, if any.
func (s surroundings) webSetting() (setting, bool) {
	address, named := urlStart.FindString(s.before), formPair.MatchString(s.before)
	isData := dataOption.MatchString(s.option) && !s.isJSON() && strings.Contains(s.before+s.after, "=")
	switch {
	case encodingOption.MatchString(s.option) && !strings.Contains(s.before, "="):
		return inName, true
	case strings.Contains(address, "?"):
		return inQuery, true
	case named && dataOption.MatchString(s.option), isData:
		return inForm, true
	case partOption.MatchString(s.option) && strings.Contains(s.before+s.after, "="):
		return inPart, true
	case address != "" && strings.Count(address, "/") == 2:
		return inURLHost, true
	case address != "":
		return inURLPath, true
	case named && morePairs.MatchString(s.before+s.after) && !encodingOption.MatchString(s.option):
		return inForm, true
	}
	return inHeader, s.option == "-H" || s.option == "--header"
}

// checkSplice refuses a placeholder whose value could change the meaning of the text around it.
func (s surroundings) checkSplice(field payload.Field, encoding string) error {
	var settings []setting
	if web, found := s.webSetting(); found {
		settings = append(settings, web)
	}
	switch {
	case encoding == "json" && s.inQuotes():
		return fmt.Errorf("{%s:json} brings its own quotes: remove those around it", field.Name)
	case encoding == "url" && (s.inQuotes() || !s.isJSON() || len(settings) > 0):
		return nil
	case encoding == "json" || !s.isJSON():
	case s.inQuotes():
		settings = append(settings, inJSON)
	default:
		settings = append(settings, amidJSON)
	}
	for _, in := range settings {
		if encoding == "json" && in == inHeader {
			continue
		}
		if canHold(field, in.special) {
			advice := strings.ReplaceAll(in.advice, "NAME", field.Name)
			return fmt.Errorf("{%s} would be spliced into %s, and so could change more than its own value: "+
				"%s, or give the field a stricter pattern", field.Name, in.name, advice)
		}
	}
	return nil
}

// canHold reports whether a field takes any value with one of these characters.
func canHold(field payload.Field, characters string) bool {
	switch field.Type {
	case payload.Integer, payload.Money, payload.Choice: // the operator wrote each choice, and means it
		return false
	case payload.Multiline:
	default:
		characters = strings.NewReplacer("\n", "", "\t", "").Replace(characters)
	}
	pattern, err := syntax.Parse(field.Pattern, syntax.Perl)
	if field.Pattern == "" || field.Type == payload.File || err != nil {
		return characters != ""
	}
	return strings.ContainsFunc(characters, func(r rune) bool { return mentions(pattern, r) })
}

// mentions reports whether any part of a pattern matches r, which is no letter.
func mentions(pattern *syntax.Regexp, r rune) bool {
	switch pattern.Op {
	case syntax.OpAnyChar:
		return true
	case syntax.OpAnyCharNotNL:
		return r != '\n'
	case syntax.OpLiteral:
		return slices.Contains(pattern.Rune, r)
	case syntax.OpCharClass:
		for span := range slices.Chunk(pattern.Rune, 2) {
			if span[0] <= r && r <= span[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(pattern.Sub, func(part *syntax.Regexp) bool { return mentions(part, r) })
}

var variableUse = regexp.MustCompile(`\$\{?(\w+)|\{+(\w+)\}+|%(\w+)%`)

// unexpanded finds a secret or field that a word names as if a shell would fill it in.
func unexpanded(word string, secrets []string) error {
	for _, m := range variableUse.FindAllStringSubmatch(word, -1) {
		name := m[1] + m[2] + m[3]
		// Double braces are curl's own way to read a variable.
		if strings.HasPrefix(m[0], "{{") || m[2] != "" && !strings.ContainsFunc(name, unicode.IsUpper) {
			continue
		}
		if slices.Contains(secrets, name) || strings.HasPrefix(name, fieldPrefix) {
			return fmt.Errorf("%s is not filled in, as no shell reads the arguments: "+
				"the program would get that very text. Have it read %s from its environment", m[0], name)
		}
	}
	return nil
}
