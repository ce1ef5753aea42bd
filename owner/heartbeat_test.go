package owner_test

import (
	"bytes"
	"encoding/hex"
	"os"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestOnlyAFreshReadingInTheBandWithContactPasses(t *testing.T) {
	s := newScene(t, &pulse.Band{Min: 50, Max: 70})
	reads := func(bpm int, contact bool, age time.Duration) func() {
		return func() { s.sensor.reads(owner.Sample{BPM: bpm, Contact: contact, Age: age}) }
	}
	for _, c := range []struct {
		name    string
		arrange func()
		want    pulse.State
	}{
		{"bottom of the band", reads(50, true, 0), gatetest.Allowed},
		{"below the band", reads(49, true, 0), pulse.Silent},
		{"top of the band", reads(70, true, 0), gatetest.Allowed},
		{"above the band", reads(71, true, 0), pulse.Silent},
		{"no contact", reads(60, false, 0), pulse.Silent},
		{"from the future", reads(60, true, -time.Millisecond), pulse.Silent},
		{"15,000 ms old", reads(60, true, 15*time.Second), pulse.Silent},
		{"no reading", func() {
			s.sensor.latest = func() (owner.Sample, bool) { return owner.Sample{BPM: 60, Contact: true}, false }
		}, pulse.Silent},
		{"14 s old, before rounding", reads(60, true, 14*time.Second), gatetest.Allowed},
		{"not the policy's sensor", func() { s.sensor.source = pulse.SourceBluetooth }, pulse.Silent},
		{
			"no sensor",
			func() { s.phone = must(owner.Open(owner.Config{Key: gatetest.OwnerKey, Store: s.disk})) },
			pulse.Silent,
		},
	} {
		c.arrange()
		if got := gatetest.Verdict(s.approveAndExecute(s.ask(1))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// knownSalts draws salts of one repeated byte, counting up, so that a test can look for them.
type knownSalts struct{ last byte }

func (k *knownSalts) Read(into []byte) (int, error) {
	k.last++
	return copy(into, bytes.Repeat([]byte{k.last}, len(into))), nil
}

func TestReadingsBandsAndSaltsStayPrivate(t *testing.T) {
	salt := func(b byte) pulse.Nonce { return pulse.Nonce(bytes.Repeat([]byte{b}, 32)) }
	band := pulse.Band{Min: 50, Max: 70}
	s := newScene(t, nil)
	config := owner.Config{Key: gatetest.OwnerKey, Store: s.disk, Sensor: s.sensor, Random: &knownSalts{0xa0}}
	s.phone = must(owner.Open(config))
	s.ticket = s.enrol(owner.Enrolment{Ticket: s.Draft(), Band: &band})
	s.sensor.reads(owner.Sample{BPM: 63, Contact: true, Age: 1234 * time.Millisecond})
	if s.ticket.Policy.Heartbeat.Commitment != band.Commitment(salt(0xa1)) {
		t.Error("the policy does not commit to the band")
	}
	for _, next := range []byte{0xa2, 0xa3} {
		p := must(s.pulse())
		check(s.ticket.Accept(p))
		reading := pulse.Reading{BPM: 63, ObservedAt: (s.Now() - 1234) / 1000 * 1000, Contact: true}
		if p.Heartbeat.ObservedAt != reading.ObservedAt {
			t.Errorf("observedAt is %d, not rounded down", p.Heartbeat.ObservedAt)
		}
		if p.Heartbeat.Commitment != pulse.ReadingCommitment(p, &reading, salt(next)) {
			t.Error("a pulse does not commit to its reading under a new salt")
		}
	}

	stored := func(store *gatetest.Store) []byte {
		store.Reopen() // which moves the write-ahead log into the file
		return must(os.ReadFile(store.Path()))
	}
	executors, owners := stored(s.Store), stored(s.disk)
	inHex := func(n pulse.Nonce) string { return hex.EncodeToString(n[:]) }
	for secret, ownerKeepsIt := range map[string]bool{
		`"min"`: true, inHex(salt(0xa1)): true, `"bpm"`: false, inHex(salt(0xa2)): false, inHex(salt(0xa3)): false,
	} {
		if bytes.Contains(executors, []byte(secret)) || bytes.Contains(owners, []byte(secret)) != ownerKeepsIt {
			t.Errorf("%s is in the wrong store", secret)
		}
	}
}
