package gitpush

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
)

// This file is the client's half of "Pushing Data To a Server" in gitprotocol-pack(5).

const (
	flushPacket    = "0000"
	maxRefsBytes   = 32 << 20
	maxReportBytes = 1 << 20
	sideBand       = "side-band-64k"
)

// advertisement is what a remote has and can do.
type advertisement struct {
	Refs         map[string]gitobject.ID
	Capabilities []string
}

func (a advertisement) can(capability string) bool {
	return slices.Contains(a.Capabilities, capability)
}

func (a advertisement) format() gitobject.Format {
	if a.can("object-format=" + gitobject.SHA256.String()) {
		return gitobject.SHA256
	}
	return gitobject.SHA1
}

func readAdvertisement(from io.Reader) (advertisement, error) {
	a := advertisement{Refs: map[string]gitobject.ID{}}
	packets := pktline.NewScanner(io.LimitReader(from, maxRefsBytes))
	for packets.Scan() {
		line, capabilities, isFirst := strings.Cut(strings.TrimSuffix(string(packets.Bytes()), "\n"), "\x00")
		if isFirst {
			a.Capabilities = strings.Fields(capabilities)
		}
		hash, name, _ := strings.Cut(line, " ")
		id, err := gitobject.ParseID(hash)
		switch {
		case line == "" && a.Capabilities != nil:
			return a, nil
		case err == nil && id.Format() == a.format() && checkRef(name) == nil:
			a.Refs[name] = id
		}
	}
	return a, fmt.Errorf("the remote did not list its refs: %w", cmp.Or(packets.Err(), io.ErrUnexpectedEOF))
}

// command has the remote move the ref only if that is still at u.From.
func (a advertisement) command(u update) ([]byte, error) {
	switch {
	case !a.can("report-status"):
		return nil, errors.New("the remote would not report what became of a push")
	case u.To == "" && !a.can("delete-refs"):
		return nil, errors.New("the remote deletes no refs")
	}
	asked := slices.DeleteFunc([]string{"report-status", sideBand, "quiet", "object-format=" + a.format().String()},
		func(capability string) bool { return !a.can(capability) })
	var request bytes.Buffer
	zero := a.format().Zero()
	err := pktline.NewEncoder(&request).Encodef("%s %s %s\x00 %s",
		cmp.Or(u.From, zero), cmp.Or(u.To, zero), u.Ref, strings.Join(asked, " "))
	return append(request.Bytes(), flushPacket...), err
}

// verdict is the remote's word on a ref. The zero verdict is none.
type verdict struct {
	moved   bool
	refusal string
}

// readVerdict passes what hooks print on to messages.
func (a advertisement) readVerdict(answer io.Reader, ref string, messages io.Writer) (v verdict) {
	if a.can(sideBand) {
		answer = withoutMessages(answer, messages)
	}
	var unpacking string
	packets := pktline.NewScanner(io.LimitReader(answer, maxReportBytes))
	for packets.Scan() && len(packets.Bytes()) > 0 {
		line := strings.TrimSuffix(string(packets.Bytes()), "\n")
		if why, ok := strings.CutPrefix(line, "unpack "); ok && why != "ok" {
			unpacking = ": " + why
		}
		if why, ok := strings.CutPrefix(line, "ng "+ref+" "); ok {
			v.refusal = cmp.Or(why, "it gave no reason") + unpacking
		}
		v.moved = v.moved || line == "ok "+ref
	}
	if v.moved && v.refusal != "" {
		return verdict{}
	}
	return v
}

func withoutMessages(answer io.Reader, messages io.Writer) io.Reader {
	const reportBand = 1
	var report bytes.Buffer
	packets := pktline.NewScanner(answer)
	for report.Len() < maxReportBytes && packets.Scan() && len(packets.Bytes()) > 0 {
		if packet := packets.Bytes(); packet[0] == reportBand {
			report.Write(packet[1:])
		} else {
			_, _ = messages.Write(packet[1:])
		}
	}
	return &report
}
