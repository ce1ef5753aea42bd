package history

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/reading"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Entry is what a search looks at.
type Entry struct {
	// ID is needed only to Replace the entry.
	ID     pulse.Hash
	At     pulse.Millis
	Result Result
	text   string
}

// WithTexts returns the entry, to be found by these texts, its amount and its date.
func (e Entry) WithTexts(amount string, texts ...string) Entry {
	own := []string{strings.ReplaceAll(amount, ",", ""), e.At.Time().Local().Format("2006-01-02 January")}
	e.text = fold(strings.Join(append(own, texts...), "\n"))
	return e
}

// Damaged stands for an entry that cannot be read. Every query finds it, so that none hides the damage.
var Damaged = Entry{}

func (e *Entry) has(words [][]string) bool {
	for _, spellings := range words {
		if !slices.ContainsFunc(spellings, func(word string) bool { return strings.Contains(e.text, word) }) {
			return false
		}
	}
	return true
}

// Source returns the entries numbered first to last, oldest first.
type Source func(first, last int64) ([]Entry, error)

// Index holds a history's searchable texts in memory, and never stores them: nothing can then
// disagree with the history itself. The zero Index is empty, and safe for concurrent use.
type Index struct {
	searching sync.Mutex
	entries   []Entry

	// replacing is never held while a Source runs, which may wait for whoever calls Replace.
	replacing sync.Mutex
	replaced  map[pulse.Hash]Entry // nil until the first search
}

// Replace notes that the entry with this ID has changed.
func (x *Index) Replace(entry Entry) {
	x.replacing.Lock()
	defer x.replacing.Unlock()
	if x.replaced != nil {
		x.replaced[entry.ID] = entry
	}
}

func (x *Index) takeReplaced() (taken map[pulse.Hash]Entry) {
	x.replacing.Lock()
	defer x.replacing.Unlock()
	taken, x.replaced = x.replaced, map[pulse.Hash]Entry{}
	return taken
}

// Search looks among count entries. It first reads those that are new to it, so the first search is the slow one.
func (x *Index) Search(q Query, now time.Time, count int64, read Source) (Matches, error) {
	x.searching.Lock()
	defer x.searching.Unlock()
	if err := x.catchUp(count, read); err != nil {
		return Matches{}, err
	}
	found, words, since := Matches{Among: count, Filtered: !q.All()}, q.words(), q.Period.start(now)
	if !found.Filtered {
		return found, nil
	}
	for i := range x.entries[:count] {
		e := &x.entries[i]
		passes := (q.Result == AnyResult || q.Result == e.Result) && (q.Period == AnyTime || e.At >= since)
		if *e == Damaged || passes && e.has(words) {
			found.Numbers = append(found.Numbers, int64(i)+1)
		}
	}
	return found, nil
}

func (x *Index) catchUp(count int64, read Source) error {
	replaced := x.takeReplaced()
	for i := len(x.entries) - 1; i >= 0 && len(replaced) > 0; i-- {
		if entry, changed := replaced[x.entries[i].ID]; changed {
			x.entries[i] = entry
			delete(replaced, entry.ID)
		}
	}
	// A page is small, so that an act never waits long for the store.
	const pageSize = 128
	for have := int64(len(x.entries)); have < count; have = int64(len(x.entries)) {
		last := min(have+pageSize, count)
		page, err := read(have+1, last)
		if err != nil {
			return err
		}
		if int64(len(page)) != last-have { // with one missing, the numbers of the others are unknown
			page = slices.Repeat([]Entry{Damaged}, int(last-have))
		}
		x.entries = append(x.entries, page...)
	}
	return nil
}

// Matches is a search's answer. Without Filtered it is the whole history, and has no Numbers.
type Matches struct {
	Among    int64
	Filtered bool
	// Numbers rise.
	Numbers []int64
}

// Len is how many entries match.
func (m Matches) Len() int {
	if m.Filtered {
		return len(m.Numbers)
	}
	return int(m.Among)
}

// Number is that of the entry in a row. Row 0 is the newest.
func (m Matches) Number(row int) int64 {
	if m.Filtered {
		return m.Numbers[len(m.Numbers)-1-row]
	}
	return m.Among - int64(row)
}

// Words counts the matches, as in "3 of 1,200 decisions".
func (m Matches) Words(noun string) string {
	all := reading.Count(int(m.Among), noun)
	if !m.Filtered {
		return all
	}
	some, _, _ := strings.Cut(reading.Count(m.Len(), noun), " ")
	return some + " of " + all
}
