package terminal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/reading"
)

// bookPager shows a book a screen at a time. It wraps only the blocks on the screen.
type bookPager struct {
	book   *reading.Book
	search reading.Search
	query  string

	open bool // the book or its contents is on the screen, and not the overview
	// listing is the index of the first entry on the screen, while the contents are.
	listing *int

	columns, room int
	top, next     spot // the first row on the screen, and the first after it
	shown         reading.Span
}

type spot struct{ block, row int }

// prefix sets the reader's own lines at the left edge, and all content behind a bar or, if it goes on, a colon.
func prefix(line reading.Line) string {
	switch {
	case line.Kind.IsContent() && line.Continued:
		return line.Gutter + ": "
	case line.Kind.IsContent():
		return line.Gutter + "| "
	case line.Kind == reading.Warning:
		return "!  "
	case line.Kind == reading.Heading:
		return "== "
	}
	return "-- "
}

// writeBook writes all of a book, without wrapping.
func writeBook(to io.Writer, book *reading.Book) {
	out := bufio.NewWriter(to)
	for block := range book.Blocks() {
		for _, line := range book.ExactLines(block) {
			if !line.Continued {
				_, _ = out.WriteString("\n" + prefix(line))
			}
			_, _ = out.WriteString(line.Text)
		}
	}
	_ = out.Flush() // like any other writing to the screen
}

func (b *bookPager) rows(block int) (rows []reading.Line) {
	for _, line := range b.book.Lines(block, b.search.Found) {
		room := max(b.columns-2-len(prefix(line)), 2)
		for from := 0; from == 0 || from < len(line.Text); {
			to := from + fitting(line.Text[from:], room)
			rows, from = append(rows, line.Part(from, to)), max(to, 1)
		}
	}
	return rows
}

func (b *bookPager) jumpTo(place reading.Place) {
	block := b.book.BlockAt(place)
	rows := b.rows(block)
	row := slices.IndexFunc(rows, func(r reading.Line) bool { return r.To > place || r.From == place })
	if row < 0 {
		row = len(rows) - 1
	}
	b.open, b.listing, b.top = true, nil, spot{block, row}
}

func (b *bookPager) goUp(rows int) {
	for b.top.row -= rows; b.top.row < 0 && b.top.block > 0; b.top.block-- {
		b.top.row += len(b.rows(b.top.block - 1))
	}
	b.top.row = max(b.top.row, 0)
}

// turn obeys the words that lead into the book or move in it. It reports whether the line was one of them.
func (b *bookPager) turn(line string) (taken bool, refusal error) {
	if b.book == nil || b.columns == 0 {
		return false, nil
	}
	verb, rest, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), " ")
	if _, err := strconv.Atoi(verb); err == nil && len(verb) < 8 {
		verb, rest = "file", verb
	}
	switch {
	case strings.HasPrefix(verb, "/"):
		if query := strings.TrimSpace(line)[1:]; query != "" {
			b.query = query
		}
		return true, b.find(false)
	case verb == "n", verb == "p":
		return true, b.find(verb == "p")
	case verb == "read":
		b.open, b.listing = true, nil
	case verb == "files":
		b.open, b.listing = true, new(int)
	case verb == "file":
		number, err := strconv.Atoi(strings.TrimSpace(rest))
		if err != nil || number < 1 || number > len(b.book.Contents) {
			return true, fmt.Errorf("type file and a number from 1 to %d", len(b.book.Contents))
		}
		b.jumpTo(b.book.Contents[number-1].Place)
	case verb == "end":
		b.jumpTo(b.book.End())
		b.goUp(b.room - 1)
	default:
		return b.open && rest == "" && b.turnPage(verb), nil
	}
	return true, nil
}

func (b *bookPager) turnPage(verb string) bool {
	switch forward := verb == "" || verb == "more"; {
	case verb == "top", verb == "back" && b.listing == nil && b.top == spot{}:
		b.open = false
	case verb == "back" && b.listing != nil:
		*b.listing = max(0, *b.listing-b.room)
	case verb == "back":
		b.goUp(b.room)
	case !forward:
		return false
	case b.listing != nil && *b.listing+b.room < len(b.book.Contents):
		*b.listing += b.room
	case b.listing != nil:
		b.listing = nil
	case b.next.block < b.book.Blocks():
		b.top = b.next
	}
	return true
}

func (b *bookPager) find(back bool) error {
	if !b.search.Find(b.book, b.query, b.shown.From, back) {
		if b.query == "" {
			return errNoQuery
		}
		return fmt.Errorf("not found: %s", b.query)
	}
	block := b.book.BlockAt(b.search.Found.From)
	b.open, b.listing = true, nil
	b.top = spot{block, max(0, slices.IndexFunc(b.rows(block), reading.Line.HasMatch))}
	b.goUp(b.room / 4)
	return nil
}

var errNoQuery = errors.New("type / and the text to search for")

// fit keeps the place when the width changes.
func (b *bookPager) fit(columns, room int) {
	b.room = room
	if b.book == nil || b.columns == 0 || b.columns == columns {
		b.columns = columns
		return
	}
	open, listing, rows := b.open, b.listing, b.rows(b.top.block)
	place := rows[min(b.top.row, len(rows)-1)].From
	b.columns = columns
	b.jumpTo(place)
	b.open, b.listing = open, listing
}

// show returns the rows on the screen, and the status under them.
func (b *bookPager) show() (body []string, status string) {
	if b.listing != nil {
		return b.showContents(), "-- A number opens it. Enter, back, top --"
	}
	for b.next = b.top; len(body) < b.room && b.next.block < b.book.Blocks(); {
		rows := b.rows(b.next.block)
		for ; len(body) < b.room && b.next.row < len(rows); b.next.row++ {
			row := rows[b.next.row]
			if body == nil {
				b.shown.From = row.From
			}
			body, b.shown.To = append(body, paintRow(row)), row.To
		}
		if b.next.row >= len(rows) {
			b.next = spot{b.next.block + 1, 0}
		}
	}
	words := "More: Enter, back, top, files, /text"
	if b.next.block == b.book.Blocks() {
		words = "End: back, top, files, /text"
	}
	if b.search.Found != (reading.Span{}) {
		words += ", n, p. Match " + b.search.Status
	}
	return body, fmt.Sprintf("-- %s. %s --", words, b.book.Position(b.shown))
}

func (b *bookPager) showContents() (body []string) {
	contents := b.book.Contents
	for i := *b.listing; i < min(*b.listing+b.room, len(contents)); i++ {
		row := fmt.Sprintf("%d: %s (%s)", i+1, contents[i].ShortTitle(), contents[i].Detail)
		body = append(body, row[:fitting(row, b.columns-2)])
	}
	return body
}

// The terminal's codes for colours and the like.
const bold, underlined, inverse, red, green, yellow, cyan = "1", "4", "7", "31", "32", "33", "36"

var kindStyles = map[reading.Kind]string{
	reading.Added: green, reading.Removed: red, reading.Hunk: cyan, reading.FileStart: bold,
	reading.Flagged: yellow, reading.Warning: yellow, reading.Heading: bold + ";" + underlined,
}

func styled(style, text string) string {
	if style == "" || text == "" || os.Getenv("NO_COLOR") != "" && style != inverse {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[m"
}

// paintRow shows each mark in inverse. Marks may overlap.
func paintRow(row reading.Line) string {
	marked := func(at int) bool {
		return slices.ContainsFunc(row.Marks, func(m reading.Mark) bool { return m.From <= at && at < m.To })
	}
	out := prefix(row)
	for from, to := 0, 0; from < len(row.Text); from = to {
		for to < len(row.Text) && marked(to) == marked(from) {
			to++
		}
		style := kindStyles[row.Kind]
		if marked(from) {
			style = inverse
		}
		out += styled(style, row.Text[from:to])
	}
	return out
}
