package gitview

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
)

// barred returns text with a bar before each line, so that none can pass for one of the gate's own.
func barred(text string) string {
	var out strings.Builder
	if !utf8.ValidString(text) {
		text = escapeBytes(text)
		out.WriteString("(" + escapedNote + ")\n")
	}
	for line := range strings.Lines(text) {
		out.WriteString("| " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// Name is a commit's short hash and subject.
func (c Commit) Name() string { return strings.TrimSpace(c.ID.Short() + " " + shortened(c.Subject())) }

// heading is all of a commit but its tree. A signature is shown too, as it can hold any text.
func heading(c Commit) string {
	text := strings.TrimSpace("Commit "+c.ID.String()) + "\n"
	for _, parent := range c.Parents {
		text += fmt.Sprintf("Parent %s\n", parent)
	}
	if len(c.Parents) > 1 {
		text += "A merge: these are the changes that it brings to its first parent.\n"
	}
	var headers, signatures strings.Builder
	for _, header := range c.Others {
		if header.IsSignature() {
			fmt.Fprintf(&signatures, "%s %s\n", header.Name, strings.ReplaceAll(header.Value, "\n ", ""))
		} else {
			fmt.Fprintf(&headers, "%s %s\n", header.Name, header.Value)
		}
	}
	return text + barred(headers.String()+signatures.String()+"\n"+c.Message)
}

const sameFiles = "No file differs."

// listingRoom is at least what the step will take in the listing.
func (s Step) listingRoom() int {
	const countsAndMark = 24
	size := len(s.heading) + len(sameFiles) + 4
	for _, c := range s.changes {
		size += len(c.line()) + countsAndMark
	}
	return size
}

// listing gives each step's heading and files.
func listing(steps []Step, room int) []document.Document {
	var text strings.Builder
	var cut int64
	write := func(part string) {
		if cut > 0 || text.Len()+len(part) > room {
			cut += int64(len(part))
		} else {
			text.WriteString(part)
		}
	}
	for i, step := range steps {
		if i > 0 {
			write("\n")
		}
		write(step.heading + "\n")
		if len(step.changes) == 0 {
			write(sameFiles + "\n")
		}
		for _, c := range step.changes {
			write(c.line())
		}
	}
	title := english.PluralWord(len(steps), "Commit", "") + " and files"
	documents := []document.Document{{Title: title, Text: text.String()}}
	if cut > 0 {
		rest := document.Document{Title: "The rest of the commits and files", NotShown: document.OverLimit, Size: cut}
		return append([]document.Document{rest}, documents...)
	}
	return documents
}

func sums(steps []Step) (facts []document.Fact) {
	var commits []Step
	for _, step := range steps {
		if step.isNet {
			facts = append(facts, document.Fact{Label: step.title, Text: sum([]Step{step})})
		} else {
			commits = append(commits, step)
		}
	}
	if len(commits) > 0 {
		facts = append(facts, document.Fact{Label: "Changes", Text: sum(commits)})
	}
	return facts
}

// sum counts files and lines.
func sum(steps []Step) string {
	paths, notShown := map[string]bool{}, map[string]bool{}
	var added, removed int
	for _, step := range steps {
		for _, c := range step.changes {
			if c.unknown {
				return "not known, as the delegate did not supply the git objects"
			}
			paths[c.path], added, removed = true, added+c.added, removed+c.removed
			if c.notShown {
				notShown[c.path] = true
			}
		}
	}
	if len(paths) == 0 {
		return "no file differs"
	}
	text := fmt.Sprintf("%s, +%d -%d", english.Plural(len(paths), "file", ""), added, removed)
	if len(notShown) > 0 {
		text += fmt.Sprintf(", %d not shown", len(notShown))
	}
	return text
}

// CommitFacts names the authors, and the newest few of commits, which come parents first.
func CommitFacts(commits []Commit) (facts []document.Fact) {
	const most = 5
	authors := map[string]bool{}
	for i, c := range commits {
		author, _ := c.Person("author")
		authors[author] = true
		if i >= len(commits)-most {
			facts = append(facts, document.Fact{Label: c.ID.Short(), Text: c.Subject()})
		}
	}
	slices.Reverse(facts)
	if len(commits) > most {
		rest := english.Plural(len(commits)-most, "earlier commit", "")
		facts = append(facts, document.Fact{Label: "And", Text: rest})
	}
	if len(authors) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(authors)), ", ")
		facts = append(facts, document.Fact{Label: english.PluralWord(len(authors), "Author", ""), Text: names})
	}
	return facts
}

// TagDocuments shows tags whole.
func TagDocuments(tags []Tag) (documents []document.Document) {
	for _, tag := range tags {
		documents = append(documents, document.Document{Title: "Tag " + tag.ID.Short(), Text: barred(tag.Text)})
	}
	return documents
}
