//go:build linux

package faults

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// draws is real randomness that remembers what it gave: every key, salt and nonce of one app.
type draws struct {
	mu    sync.Mutex
	given [][]byte
}

func (d *draws) Read(into []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, err := rand.Read(into)
	d.given = append(d.given, slices.Clone(into))
	return n, err
}

func holds(haystack, secret []byte) bool {
	inBase64 := base64.StdEncoding.EncodeToString(secret[:len(secret)/3*3])
	return bytes.Contains(haystack, secret) || bytes.Contains(haystack, hex.AppendEncode(nil, secret)) ||
		bytes.Contains(haystack, []byte(inBase64))
}

func contents(dir string) (all []byte) {
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all = append(all, must(os.ReadFile(path))...)
		}
		return err
	}))
	return all
}

func TestNoSecretLeavesItsSide(t *testing.T) {
	t.Parallel()
	var atPhone, atWorkstation draws
	options := siteOptions{heartbeat: true}
	options.Phone.Random, options.Workstation.Random = &atPhone, &atWorkstation
	s := newSite(t, options)

	var frames, approvals [][]byte
	var onlooker qrwire.Receiver
	watch := func(pass func(qrwire.Frame)) func(qrwire.Frame) {
		return func(frame qrwire.Frame) {
			data, _ := onlooker.Add(frame.Text)
			m, _ := message.Unpack(data)
			if _, isApproval := m.(*message.Approval); isApproval {
				approvals = append(approvals, data)
			}
			frames = append(frames, data)
			pass(frame)
		}
	}
	s.ToPhone, s.ToWorkstation = watch(s.ToPhone), watch(s.ToWorkstation)
	// Pairing again puts every kind of message before the onlooker.
	check(s.Workstation.Unpair(s.RecoveryKey))
	check(s.Pair())
	s.grant("local")
	var replies []byte
	for i := range 6 {
		reply := s.mustAllow(fmt.Sprint(i))
		replies = slices.Concat(replies, reply.Output, reply.Errors, []byte(reply.Reason))
	}
	pending := s.ask("denied")
	check(s.Deny())
	must(s.Finish(pending))
	check(s.Phone.Revoke(s.Phone.Views.Get().Workstations[0].Tickets[0].Hash))
	s.Step()
	check(s.Close())

	places := map[string][]byte{
		"a frame": slices.Concat(frames...), "a reply": replies,
		"the workstation's folder": contents(filepath.Join(s.dir, "workstation")),
		"the phone's folder":       contents(filepath.Join(s.dir, "phone")),
	}
	// The phone draws its key; twice a public pairing nonce and a band's salt; and then a salt for each reading.
	secrets := map[string][]byte{
		"the owner's key":    atPhone.given[0],
		"the band's salt":    atPhone.given[4],
		"the route's secret": []byte(routeSecret),
		"the executor's key": atWorkstation.given[0], "the signing key": atWorkstation.given[1],
	}
	for i, salt := range atPhone.given[5:] {
		secrets[fmt.Sprint("the salt of reading ", i)] = salt
	}
	if !holds(places["a frame"], atPhone.given[3]) || len(atPhone.given) < 5+6 {
		t.Fatal("the phone does not draw what this test takes it to")
	}
	for place, text := range places {
		for name, secret := range secrets {
			if belongs := name == "the band's salt" && place == "the phone's folder"; holds(text, secret) != belongs {
				t.Errorf("%s is in %s: %t", name, place, !belongs)
			}
		}
		for _, private := range []int{privateBPM, privateBand.Min, privateBand.Max} {
			belongs := private != privateBPM && place == "the phone's folder"
			if regexp.MustCompile(fmt.Sprintf(`\b%d\b`, private)).Match(text) != belongs {
				t.Errorf("%d is in %s: %t", private, place, !belongs)
			}
		}
		count("searches for a secret", len(secrets)+3)
	}
	// Two bytes turn up by chance, but not in every approval.
	for _, private := range []int{privateBPM, privateBand.Min, privateBand.Max} {
		n := uint16(private)
		encodings := [][]byte{
			binary.BigEndian.AppendUint16(nil, n),
			binary.LittleEndian.AppendUint16(nil, n),
			binary.AppendUvarint(nil, uint64(n)),
		}
		for _, packed := range encodings {
			lacksIt := func(approval []byte) bool { return !bytes.Contains(approval, packed) }
			if !slices.ContainsFunc(approvals, lacksIt) {
				t.Errorf("%d is in all %d approvals", private, len(approvals))
			}
		}
	}
}
