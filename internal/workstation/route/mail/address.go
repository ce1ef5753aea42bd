package mail

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

const domainSyntax = `[A-Za-z0-9][A-Za-z0-9-]*(\.[A-Za-z0-9-]+)*`

// An address has no name, quotes or comment, nor the %, ! and | by which servers send mail on elsewhere.
var (
	addressSyntax = regexp.MustCompile(`^[\w+][\w'+=&#-]*(\.[\w'+=&#-]+)*@` + domainSyntax + `$`)
	wholeDomain   = regexp.MustCompile(`^\*?@` + domainSyntax + `$`)
)

func checkAddress(address string) error {
	const longest = 254
	if len(address) > longest || !addressSyntax.MatchString(address) {
		return fmt.Errorf("%s is not one plain address in ASCII, such as name@example.org", payload.Quote(address))
	}
	return nil
}

// allowList holds addresses, and domains with their @, in lower case. A nil one allows anyone.
type allowList []string

func parseAllowList(entries []string) (list allowList, err error) {
	if entries != nil && len(entries) == 0 {
		return nil, errors.New("an empty list could mean anyone or nobody: name who is allowed, or leave allow out")
	}
	for _, entry := range entries {
		entry = strings.TrimSpace(entry)
		if !wholeDomain.MatchString(entry) && checkAddress(entry) != nil {
			return nil, fmt.Errorf(`%s is neither an address nor "*@DOMAIN"`, payload.Quote(entry))
		}
		list = append(list, strings.ToLower(strings.TrimPrefix(entry, "*")))
	}
	return list, nil
}

// check takes an address that a delegate had a hand in.
func (l allowList) check(address string) error {
	if err := checkAddress(address); err != nil {
		return err
	}
	lower := strings.ToLower(address)
	if l != nil && !slices.Contains(l, lower) && !slices.Contains(l, lower[strings.Index(lower, "@"):]) {
		return fmt.Errorf("%s is not a recipient that this route allows", address)
	}
	return nil
}
