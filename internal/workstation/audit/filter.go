package audit

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Filter chooses entries. The zero Filter takes them all.
type Filter struct {
	Since time.Time
	// Route and Delegate are names as typed. A delegate may be given by its key instead.
	Route, Delegate string
	DelegateKey     pulse.PublicKey
	// Latest, if above zero, keeps only that many of the entries that match.
	Latest int64
}

// Links yields the links up to end that match, oldest first.
func (f Filter) Links(db storage.Database, end int64) iter.Seq2[storage.Link, error] {
	return func(yield func(storage.Link, error) bool) {
		start, err := f.start(db, end)
		if err != nil {
			yield(storage.Link{}, err)
			return
		}
		for first, last := range pages(start, end) {
			links, err := f.page(db, first, last)
			if err != nil {
				yield(storage.Link{}, err)
				return
			}
			for _, link := range links {
				if !yield(link, nil) {
					return
				}
			}
		}
	}
}

// start looks back from the end for the first of the latest matches.
func (f Filter) start(db storage.Database, end int64) (int64, error) {
	for wanted := f.Latest; wanted > 0 && end > 0; end -= pageSize {
		links, err := f.page(db, max(end-pageSize+1, 1), end)
		if err != nil {
			return 0, err
		}
		wanted -= int64(len(links))
		if wanted <= 0 {
			return links[-wanted].Sequence, nil
		}
	}
	return 1, nil
}

func (f Filter) page(db storage.Database, first, last int64) ([]storage.Link, error) {
	links, err := db.Links(first, last)
	if err != nil {
		return nil, err
	}
	if int64(len(links)) != last-first+1 {
		return nil, fmt.Errorf("the log is damaged: an entry from %d to %d is missing", first, last)
	}
	return slices.DeleteFunc(links, func(link storage.Link) bool { return !f.matches(link) }), nil
}

// matches lets a link that cannot be read through, so that its damage is reported and not hidden.
func (f Filter) matches(link storage.Link) bool {
	var receipt struct {
		IssuedAt pulse.Millis `json:"issuedAt"`
	}
	// A clock can be set back, so the log is not sorted by time.
	if !f.Since.IsZero() && json.Unmarshal(link.Receipt, &receipt) == nil && receipt.IssuedAt.Time().Before(f.Since) {
		return false
	}
	route, delegate := strings.TrimSuffix(tidyName(f.Route), ".toml"), tidyName(f.Delegate)
	if route == "" && delegate == "" && f.DelegateKey == (pulse.PublicKey{}) {
		return true
	}
	if !bytes.Contains(link.Entry, []byte(delegate)) {
		return false // far quicker than parsing
	}
	var entry struct {
		Route       string          `json:"route"`
		Delegate    string          `json:"delegate"`
		DelegateKey pulse.PublicKey `json:"delegateKey"`
	}
	return json.Unmarshal(link.Entry, &entry) != nil ||
		(route == "" || route == tidyName(entry.Route)) && (delegate == "" || delegate == entry.Delegate) &&
			(f.DelegateKey == pulse.PublicKey{} || f.DelegateKey == entry.DelegateKey)
}

func tidyName(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }
