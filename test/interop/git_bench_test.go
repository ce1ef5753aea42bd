//go:build interop && linux

package interop

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver/servertest"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// gitBench is a repository whose git can reach a gate.
type gitBench struct {
	*servertest.Gate
	dir string
	env []string
}

func newGitBench(b *testing.B, routes map[string]string) gitBench {
	g := gitBench{Gate: servertest.Start(b, routes), dir: b.TempDir()}
	g.AllowSameUser()
	keyPath := filepath.Join(g.Public, "key")
	key, err := client.CreateKey(keyPath)
	g.Check(err)
	g.AddDelegate("bench", key.Public())
	for _, name := range []string{"pulse-qr-agent", "git-remote-pulse"} {
		g.Check(os.Symlink(os.Getenv("AGENT"), filepath.Join(g.Public, name)))
	}
	g.env = []string{
		"PATH=" + g.Public + ":/usr/bin:/bin", "PULSE_QR_KEY=" + keyPath, "PULSE_QR_SOCKET=" + g.Client.Socket,
	}
	shell(b, g.dir, `git init -q -b main; git config user.name Test; git config user.email test@example.org
		git config gc.auto 0; git config gpg.program pulse-qr-agent`)
	return g
}

func (g gitBench) git(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = g.dir, g.env, os.Stderr
	return cmd
}

func (g gitBench) timePlain(args ...string) time.Duration {
	start := time.Now()
	g.Check(g.git(args...).Run())
	return time.Since(start)
}

// timeGuarded returns the time until the act is on the monitor, and that from its approval's scan to git's exit.
func (g gitBench) timeGuarded(args ...string) (untilShown, afterScan time.Duration) {
	var scanned time.Time
	g.ToWorkstation = func(frame qrwire.Frame) {
		scanned = time.Now()
		g.Workstation.Receive(frame.Text)
	}
	cmd, start := g.git(args...), time.Now()
	g.Check(cmd.Start())
	g.Await(func(v workstation.View) bool { return v.Act != nil })
	untilShown = time.Since(start)
	g.Answer(true)
	g.Check(cmd.Wait())
	return untilShown, time.Since(scanned)
}

func reportMedian(b *testing.B, unit string, times []time.Duration, target time.Duration) {
	slices.Sort(times)
	median := times[len(times)/2]
	b.Logf("%s: median %s, least %s", unit, median.Round(time.Millisecond), times[0].Round(time.Millisecond))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median.Seconds()*1000, unit)
	if target > 0 && median > target {
		b.Errorf("%s is %s, and the target is %s", unit, median, target)
	}
}

func BenchmarkGitCommit(b *testing.B) {
	const files = 50_000
	g := newGitBench(b, nil)
	path := func(i int) string { return fmt.Sprintf("part%d/package%d/file%d.go", i%20, i%1000, i) }
	var history strings.Builder
	history.WriteString("commit refs/heads/main\ncommitter Test <test@example.org> 1 +0000\ndata 0\n")
	for i := range files {
		text := ""
		for line := range 40 {
			text += fmt.Sprintf("var value%d = %d\n", line, i)
		}
		fmt.Fprintf(&history, "M 644 inline %s\ndata %d\n%s\n", path(i), len(text), text)
	}
	importer := g.git("fast-import", "--quiet")
	importer.Stdin = strings.NewReader(history.String())
	g.Check(importer.Run())
	// Git reads any file again that is as new as its index.
	shell(b, g.dir, "git reset -q --hard; sleep 1; git update-index -q --really-refresh --force-write-index")
	edited := 0
	edit := func() {
		var paths []string
		for range 10 {
			edited += 4099
			paths = append(paths, path(edited%files))
		}
		shell(b, g.dir, `sed -i '20s/$/ + 1/' "$@"; git add "$@"`, append([]string{"edit"}, paths...)...)
	}
	var plain, guarded []time.Duration
	for b.Loop() {
		edit()
		plain = append(plain, g.timePlain("commit", "-qm", "Plain"))
		edit()
		untilShown, _ := g.timeGuarded("commit", "-S", "-qm", "Signed")
		guarded = append(guarded, untilShown)
	}
	reportMedian(b, "unsigned-commit-ms", plain, 0)
	reportMedian(b, "to-the-monitor-ms", guarded, 150*time.Millisecond)
}

func BenchmarkGitPush(b *testing.B) {
	direct, behindGate := newRemote(b, "sha1"), newRemote(b, "sha1")
	g := newGitBench(b, map[string]string{"app.toml": fmt.Sprintf("[git]\nurl = %q\n%s", behindGate.path, onlyMain)})
	var plain, added []time.Duration
	for b.Loop() {
		shell(b, g.dir, `mkdir -p src; for i in 1 2 3; do
			seq $RANDOM 40000 | head -50 >>src/$i; git add src; git commit -qm "Edit $i"; done`)
		plain = append(plain, g.timePlain("push", "-q", direct.path, "main"))
		untilShown, afterScan := g.timeGuarded("push", "-q", "pulse::app", "main")
		added = append(added, untilShown+afterScan-plain[len(plain)-1])
	}
	reportMedian(b, "plain-git-ms", plain, 0)
	reportMedian(b, "added-ms", added, 200*time.Millisecond)
}
