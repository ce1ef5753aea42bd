package document

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Pack returns the bundle's list, and the blob of its texts. It drops nothing in
// silence: a text that is not UTF-8 or passes [MaxBytes] is listed as not shown,
// and so, in one last entry, is all that the list has no room for.
func (b Bundle) Pack() (List, []byte, error) {
	list := List{Lead: clip(b.Lead), Why: clip(b.Why)}
	for _, fact := range b.Facts {
		list.Facts = append(list.Facts, Fact{clip(fact.Label), clip(fact.Text), fact.Alarm})
	}
	const lastEntryBytes = 200
	room := MaxListBytes - lastEntryBytes - len(list.Encode())
	if len(list.Facts) > MaxFacts || room < 0 {
		return List{}, nil, fmt.Errorf("the act has more facts than an owner can read: %d", len(list.Facts))
	}
	var blob []byte
	for i, d := range b.Documents {
		entry := d.entry(MaxBytes - len(blob))
		room -= len(List{Entries: []Entry{entry}}.Encode()) - len(list.Salt)
		if room < 0 || i == MaxDocuments-1 && len(b.Documents) > MaxDocuments {
			list.Entries = append(list.Entries, entryForRest(b.Documents[i:]))
			break
		}
		list.Entries = append(list.Entries, entry)
		if entry.NotShown == "" {
			blob = append(blob, d.Text...)
		}
	}
	return list, blob, nil
}

func (d Document) size() int64 {
	if d.NotShown != "" {
		return min(max(d.Size, 0), pulse.MaxInteger)
	}
	return int64(len(d.Text))
}

func (d Document) entry(room int) Entry {
	entry := Entry{Title: clip(d.Title), Format: d.Format, Size: d.size(), NotShown: clip(d.NotShown)}
	switch {
	case entry.NotShown != "":
	case len(d.Text) > room:
		entry.NotShown = OverLimit
	case !utf8.ValidString(d.Text):
		entry.NotShown = Binary
	default:
		entry.SHA256 = pulse.Sum([]byte(d.Text))
	}
	return entry
}

func entryForRest(rest []Document) Entry {
	entry := Entry{Title: fmt.Sprintf("%d more", len(rest)), NotShown: "the act has too many documents to list"}
	for _, d := range rest {
		entry.Size = min(entry.Size+d.size(), pulse.MaxInteger)
	}
	return entry
}

// clip keeps both ends of a long caption, since a path's end says most.
func clip(caption string) string {
	const gap = " [cut] "
	caption = strings.ToValidUTF8(caption, string(utf8.RuneError))
	if len(caption) <= MaxCaption {
		return caption
	}
	half := (MaxCaption - len(gap)) / 2
	return strings.ToValidUTF8(caption[:half]+gap+caption[len(caption)-half:], "")
}
