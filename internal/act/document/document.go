// Package document holds what an owner reads of an act besides its fields: a
// file's contents, a commit's changes, a preview.
//
// The gate makes a [Bundle], and packs it into a [List] and one blob of texts.
// The signed challenge holds the list's hash, and the list each text's. The phone
// gets the bundle back with [List.Open], which refuses any other texts.
//
// Titles, facts and texts are as they came. Whoever draws them escapes them.
package document

// Limits for one act.
const (
	MaxBytes     = 4 << 20  // of all its texts together
	MaxListBytes = 24 << 10 // so that the list and a payload fit in one message
	MaxDocuments = 256
	MaxFacts     = 32
	// MaxCaption bounds a lead, label, fact, title or reason. A longer one loses its middle.
	MaxCaption = 400
)

// Format says how a text is drawn.
type Format int

// The formats.
const (
	Plain Format = iota
	Diff         // a unified diff
)

// Why a document is not shown. Any other few words will do as well.
const (
	Binary    = "it is not text"
	OverLimit = "it is over the limit of 4 MiB for one act"
)

// Bundle is all that the gate says of one act besides its fields. The zero Bundle is nothing.
type Bundle struct {
	// Lead replaces the form's own headline, as in "main: 3 commits, not forced".
	Lead      string
	Facts     []Fact
	Documents []Document
	// Why is the one part that is not the gate's: the delegate's own words, from [CleanWhy].
	Why string
}

// Fact is one short line about an act.
type Fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	Alarm bool   `json:"alarm,omitzero"` // shown in red
}

// Document is a text, or the name of something that cannot be shown.
type Document struct {
	Title  string
	Format Format
	Text   string // UTF-8
	// NotShown, if set, says why there is no text. Size is then that of what is missing, in bytes.
	NotShown string
	Size     int64
}

// Add puts more's facts and documents after b's. A lead that b has stays.
func (b *Bundle) Add(more Bundle) {
	if b.Lead == "" {
		b.Lead = more.Lead
	}
	b.Facts = append(b.Facts, more.Facts...)
	b.Documents = append(b.Documents, more.Documents...)
}

// Room is how many more bytes of text the act can show.
func (b Bundle) Room() int {
	room := MaxBytes
	for _, d := range b.Documents {
		if len(d.Text) <= room {
			room -= len(d.Text)
		}
	}
	return room
}
