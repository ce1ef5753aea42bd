package mail

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// message is one mail, with every part checked.
type message struct {
	ID            string
	From          string // as a header gives it
	Sender        string // the address alone
	To, Cc, Bcc   []string
	Subject, Body string
	Attachments   []attachment
}

// attachment is the gate's copy of a file. A rehearsal has no Path.
type attachment struct{ Name, Path string }

func (m message) recipients() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.To, m.Cc, m.Bcc))))
}

// write gives the message as it is sent, in lines of ASCII.
func (m message) write(to io.Writer, date time.Time) error {
	out := bufio.NewWriter(to) // it keeps the first error for Flush
	header := func(name, value string) {
		if value != "" {
			fmt.Fprintf(out, "%s: %s\r\n", name, value)
		}
	}
	header("From", m.From)
	header("To", strings.Join(m.To, ",\r\n "))
	header("Cc", strings.Join(m.Cc, ",\r\n "))
	header("Subject", encodeSubject(m.Subject))
	header("Date", date.Format(time.RFC1123Z))
	header("Message-ID", m.ID)
	header("MIME-Version", "1.0")
	const plainText, quoted = "text/plain; charset=utf-8", "quoted-printable"
	if len(m.Attachments) == 0 {
		header("Content-Type", plainText)
		header("Content-Transfer-Encoding", quoted)
		fmt.Fprint(out, "\r\n")
		return cmp.Or(m.writeBody(out), out.Flush())
	}
	parts := multipart.NewWriter(out)
	header("Content-Type", "multipart/mixed;\r\n boundary="+parts.Boundary())
	fmt.Fprint(out, "\r\n")
	body, err := parts.CreatePart(textproto.MIMEHeader{
		"Content-Type": {plainText}, "Content-Transfer-Encoding": {quoted},
	})
	if err == nil {
		err = m.writeBody(body)
	}
	for _, file := range m.Attachments {
		if err == nil {
			err = file.write(parts)
		}
	}
	return cmp.Or(err, parts.Close(), out.Flush())
}

func (m message) writeBody(to io.Writer) error {
	encoder := quotedprintable.NewWriter(to)
	_, err := io.WriteString(encoder, m.Body)
	return cmp.Or(err, encoder.Close())
}

// encodeSubject also encodes what only looks encoded, which a reader would otherwise see as other words.
func encodeSubject(subject string) string {
	const oneLine, bytesPerWord = 68, 39
	isPlain := mime.BEncoding.Encode("utf-8", subject) == subject && !strings.Contains(subject, "=?")
	if isPlain && len(subject) <= oneLine {
		return subject
	}
	var words []string
	for subject != "" {
		end := min(len(subject), bytesPerWord)
		for end < len(subject) && !utf8.RuneStart(subject[end]) {
			end--
		}
		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(subject[:end]))+"?=")
		subject = subject[end:]
	}
	return strings.Join(words, "\r\n ")
}

func (a attachment) write(parts *multipart.Writer) error {
	// Only the bare type: a charset would be a guess, and a message may not be in base 64.
	kind, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(a.Name)), ";")
	if kind == "" || strings.HasPrefix(kind, "message/") || strings.HasPrefix(kind, "multipart/") {
		kind = "application/octet-stream"
	}
	out, err := parts.CreatePart(textproto.MIMEHeader{
		"Content-Type": {kind}, "Content-Transfer-Encoding": {"base64"},
		"Content-Disposition": {mime.FormatMediaType("attachment", map[string]string{"filename": a.Name})},
	})
	if err != nil {
		return err
	}
	if a.Path == "" {
		_, err := io.WriteString(out, "(the file, in base 64)")
		return err
	}
	file, err := os.Open(a.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	const bytesPerLine = 57
	in, chunk := bufio.NewReader(file), make([]byte, bytesPerLine)
	for {
		n, err := io.ReadFull(in, chunk)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
			_, err = fmt.Fprintf(out, "%s\r\n", base64.StdEncoding.EncodeToString(chunk[:n]))
		}
		if err != nil {
			return err
		}
	}
}
