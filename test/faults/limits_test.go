//go:build linux

package faults

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/bench/cputime"
	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver"
	"github.com/pulse-qr/pulse-qr/internal/workstation/inspect"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// cost is what a step allocates in the whole process, and the processor time of its own thread.
// Time is judged only in the full run, so that the quick one holds on a busy machine.
func cost(step func()) (allocated uint64, cpu time.Duration) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	cpu = cputime.Of(step)
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, cpu
}

func failed[T any](_ T, err error) bool { return err != nil }

var batchForm = payload.Form{Route: "batch", Title: "Batch", Fields: []payload.Field{{Name: "to", PerLine: true}}}

func batchOf(lines int) []byte { return []byte("\nto\n" + strings.Repeat("José\n", lines)) }

func TestInputPastALimitIsRefusedCheaply(t *testing.T) {
	if !isRerun() {
		build, _ := debug.ReadBuildInfo()
		if failed(exec.LookPath("prlimit")) ||
			slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
			t.Skip("a memory cap needs prlimit, and a build without the race detector")
		}
		rerun(t, "prlimit", fmt.Sprint("--data=", 512<<20))
		count("limits under a memory cap", len(limits))
		return
	}
	s, flood := newSite(t, siteOptions{}), strings.Repeat("1", 32<<20)
	for name, prepare := range limits {
		refuses, refused := prepare(s, flood), false
		allocated, cpu := cost(func() { refused = refuses() })
		t.Logf("%s: %d KB, %v", name, allocated>>10, cpu)
		if !refused || allocated > 8<<20 || *full && cpu > 100*time.Millisecond {
			t.Errorf("%s: refused is %t", name, refused)
		}
	}
	check(errors.Join(s.Workstation.Stop(), s.Workstation.Resume()))
	s.Advance(time.Minute)
	s.mustAllow("afterwards")
}

// limits each make an input far past its limit, and return the step that must refuse it.
var limits = map[string]func(s *site, flood string) (refuses func() bool){
	"wire text": func(_ *site, flood string) func() bool {
		wire := []byte(flood)
		return func() bool { return failed(pulse.Parse[pulse.Ticket](wire)) }
	},
	"nesting": func(*site, string) func() bool {
		return func() bool { return failed(pulse.Parse[pulse.Ticket](bytes.Repeat([]byte("["), pulse.MaxWireBytes))) }
	},
	"payload": func(s *site, flood string) func() bool {
		note := "note=" + flood
		return func() bool { return s.ask("long", note).Wait().Outcome == outcome.Refused }
	},
	"lines of a batch": func(*site, string) func() bool {
		return func() bool { return failed(batchForm.Parse(batchOf(10 * payload.MaxLines))) }
	},
	"frame": func(s *site, flood string) func() bool {
		text := qrwire.Prefix + flood
		return func() bool { return s.Workstation.Receive(text).Reason == qrwire.ErrDamaged.Error() }
	},
	"list in a message": func(*site, string) func() bool {
		one := message.Pack(&message.Revocation{Revokes: make(message.Revokes, 1)})
		return func() bool { return failed(message.Unpack(binary.AppendUvarint(one[:3], 1<<40))) }
	},
	"assemblers": func(*site, string) func() bool {
		var firstFrames []string
		for i := range 50 {
			long := binary.AppendUvarint(make([]byte, qrwire.MaxMessage/20), uint64(i))
			firstFrames = append(firstFrames, must(qrwire.NewSender(qrwire.ToPhone, long)).Next().Text)
		}
		return func() bool {
			var receiver qrwire.Receiver
			before := inUse().heapKB
			for _, text := range firstFrames {
				must(receiver.Add(text))
			}
			defer runtime.KeepAlive(&receiver)
			return inUse().heapKB-before < 128
		}
	},
	"queue": func(s *site, _ string) func() bool {
		for i := range workstation.MaxQueued {
			s.ask(fmt.Sprint("queued-", i))
		}
		s.Settle()
		return func() bool { return s.ask("one-more").Wait().Outcome == outcome.Busy }
	},
	"picture": func(s *site, _ string) func() bool {
		var file bytes.Buffer
		check(png.Encode(&file, image.NewGray(image.Rect(0, 0, 1, 1))))
		header := file.Bytes()[12:33] // "IHDR", width, height, five more bytes, checksum
		binary.BigEndian.PutUint64(header[4:], 40_000<<32|40_000)
		binary.BigEndian.PutUint32(header[17:], crc32.ChecksumIEEE(header[:17]))
		path := filepath.Join(s.t.TempDir(), "huge.png")
		check(os.WriteFile(path, file.Bytes(), 0o600))
		return func() bool {
			_, err := camera.ReadPicture(path)
			return strings.Contains(fmt.Sprint(err), "megapixels")
		}
	},
	"line on the socket": func(s *site, flood string) func() bool {
		path, line := filepath.Join(shortFolder(s.t), "gate.sock"), []byte(flood)
		go must(delegateserver.Listen(path, s.Workstation)).Serve(s.t.Context())
		return func() bool {
			conn := must(net.Dial("unix", path))
			defer conn.Close()
			return failed(conn.Write(line))
		}
	},
	"line to inspect": func(_ *site, flood string) func() bool {
		return func() bool {
			var verdict strings.Builder
			return inspect.Lines(strings.NewReader(flood), &verdict) == nil &&
				strings.Contains(verdict.String(), "limit")
		}
	},
}

// shortFolder is a temporary folder whose path leaves room for a socket's name.
func shortFolder(t *testing.T) string {
	dir := must(os.MkdirTemp("", "faults"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestCostIsLinearAtTenTimesTheSize(t *testing.T) {
	for name, prepare := range map[string]func(scale int) func(){
		"ticket of 6 routes": func(scale int) func() {
			wire := must(pulse.Canonical(gatetest.On(gatetest.NewMemoryStore()).Sign(func(terms *gate.Terms) {
				for i := 1; i < 6*scale; i++ {
					terms.Ticket.Scope = append(terms.Ticket.Scope, pulse.Grant{Route: fmt.Sprint(i)})
				}
			}).Ticket))
			return func() { must(pulse.Parse[pulse.Ticket](wire)) }
		},
		"batch of 100 lines": func(scale int) func() {
			return func() { must(batchForm.Parse(batchOf(100 * scale))) }
		},
		"message of 6 KB, a third of its frames lost": func(scale int) func() {
			return func() {
				sender := must(qrwire.NewSender(qrwire.ToPhone, make([]byte, 6000*scale)))
				var receiver qrwire.Receiver
				for n := 0; ; n++ {
					if text := sender.Next().Text; n%3 != 0 && must(receiver.Add(text)) != nil {
						return
					}
				}
			}
		},
		"noisy picture of 0.3 megapixels": func(scale int) func() {
			side := map[int]int{1: 548, 10: 1732}[scale]
			picture, r := image.NewGray(image.Rect(0, 0, side, side)), random(0)
			for i := range picture.Pix {
				picture.Pix[i] = uint8(r.Uint32())
			}
			return func() { scan.New().Scan(picture) }
		},
		"10 lines to inspect": func(scale int) func() {
			first, _, _ := bytes.Cut(must(os.ReadFile("../../conformance/fixtures.jsonl")), []byte("\n"))
			lines := bytes.Repeat(append(first, '\n'), 10*scale)
			return func() { check(inspect.Lines(bytes.NewReader(lines), io.Discard)) }
		},
	} {
		var allocated, cpu [2]float64
		for i, step := range []func(){prepare(1), prepare(10)} {
			allocated[i], cpu[i] = 1e18, 1e18
			for range size(2, 10) {
				bytes, spent := cost(step)
				allocated[i], cpu[i] = min(allocated[i], float64(bytes)), min(cpu[i], float64(spent))
			}
		}
		t.Logf("%s: %.1f times the memory, %.1f times the time", name, allocated[1]/allocated[0], cpu[1]/cpu[0])
		// Growth by the square would show as 100.
		if allocated[1] > 20*allocated[0] || *full && cpu[1] > 20*cpu[0] {
			t.Errorf("%s: the cost is not linear", name)
		}
		count("costs at ten times the size", 1)
	}
}
