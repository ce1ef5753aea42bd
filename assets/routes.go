package assets

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Routes holds the templates of `pulse-qr-agent route new`, as routes/NAME.toml.
//
//go:embed routes/*.toml
var Routes embed.FS

var otherNames = map[string]string{"message": "mail"}

// TemplateNames lists the templates' names, in order.
func TemplateNames() []string {
	files, _ := Routes.ReadDir("routes") // it is built in
	names := slices.Collect(maps.Keys(otherNames))
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".toml"))
	}
	slices.Sort(names)
	return names
}

var (
	// sampleAddress is a template's url, up to any placeholder.
	sampleAddress = regexp.MustCompile(`(?m)^url = "([^"{]+?)(?:"|/\{)`)
	plainAddress  = regexp.MustCompile(`^[^\s"\\]+$`)
)

// SampleAddress is the address in a template's text, or "" if it has none.
func SampleAddress(text []byte) string {
	if found := sampleAddress.FindSubmatch(text); found != nil {
		return string(found[1])
	}
	return ""
}

// Template returns a template, with address in place of its sample one unless that is empty.
func Template(name, address string) ([]byte, error) {
	text, err := Routes.ReadFile("routes/" + cmp.Or(otherNames[name], name) + ".toml")
	if err != nil || address == "" {
		return text, err
	}
	address = strings.TrimSpace(address)
	old := SampleAddress(text)
	switch {
	case old == "":
		return nil, fmt.Errorf("the template %s holds no address: leave --url out, and see its first lines", name)
	case !plainAddress.MatchString(address):
		return nil, errors.New("an address has no spaces, quotes or backslashes")
	}
	replacer := strings.NewReplacer(old+"/", strings.TrimSuffix(address, "/")+"/", old, address)
	return []byte(replacer.Replace(string(text))), nil
}
