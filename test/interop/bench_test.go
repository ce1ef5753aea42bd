//go:build interop && linux

package interop

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver/servertest"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// timeRequest runs the built command once. Its own time is all but the owner's:
// from its start to the act being on the screen, and from the scan of the
// approval to its exit. That includes the gate's synced writes.
func timeRequest(g *servertest.Gate, key string, args ...string) (own time.Duration, usage *syscall.Rusage) {
	var scanned time.Time
	g.ToWorkstation = func(frame qrwire.Frame) {
		scanned = time.Now()
		g.Workstation.Receive(frame.Text)
	}
	cmd := exec.Command(os.Getenv("AGENT"),
		append([]string{"request", "--key", key, "--socket", g.Client.Socket}, args...)...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	g.Check(cmd.Start())
	g.Await(func(v workstation.View) bool { return v.Act != nil })
	own = time.Since(start)
	g.Answer(true)
	g.Check(cmd.Wait())
	return own + time.Since(scanned), cmd.ProcessState.SysUsage().(*syscall.Rusage)
}

func ownUsage(g *servertest.Gate) *syscall.Rusage {
	var usage syscall.Rusage
	g.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return &usage
}

func cpuTime(usage *syscall.Rusage) time.Duration {
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func benchGate(b *testing.B) (g *servertest.Gate, keyPath string) {
	g = servertest.Start(b, map[string]string{
		"real.toml": "program = 'true'\nargs = ['{to}']\nsecrets = ['TOKEN']\nfield = [{name = 'to'}]",
	})
	g.AllowSameUser()
	keyPath = filepath.Join(b.TempDir(), "key")
	key, err := client.CreateKey(keyPath)
	g.Check(err)
	g.AddDelegate("bench", key.Public())
	return g, keyPath
}

func BenchmarkRequest(b *testing.B) {
	for _, args := range [][]string{{"pay", "to=Alice", "amount=0.01"}, {"real", "to=Alice"}} {
		b.Run(args[0], func(b *testing.B) {
			g, key := benchGate(b)
			var times []time.Duration
			var cpu time.Duration
			before := cpuTime(ownUsage(g))
			for b.Loop() {
				own, usage := timeRequest(g, key, args...)
				times, cpu = append(times, own), cpu+cpuTime(usage)
			}
			b.ReportMetric((cpuTime(ownUsage(g))-before).Seconds()*1000/float64(len(times)), "gate-and-phone-cpu-ms")
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
			b.ReportMetric(cpu.Seconds()*1000/float64(len(times)), "command-cpu-ms")
			if median, goal := times[len(times)/2], 30*time.Millisecond; median > goal {
				b.Errorf("the median is %v, and the goal %v", median, goal)
			}
		})
	}
}

func BenchmarkGigabyte(b *testing.B) {
	g, key := benchGate(b)
	path := filepath.Join(b.TempDir(), "release.iso")
	g.Check(os.WriteFile(path, nil, 0o600))
	g.Check(os.Truncate(path, 1e9))
	for b.Loop() {
		own, command := timeRequest(g, key, "sign-file", "file="+path)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(own.Seconds(), "s")
		b.ReportMetric(float64(command.Maxrss)/1024, "command-peak-MiB")
		b.ReportMetric(float64(ownUsage(g).Maxrss)/1024, "gate-and-phone-peak-MiB")
	}
}
