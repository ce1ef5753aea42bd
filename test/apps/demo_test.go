package apps_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestTheHeadlessDemo(t *testing.T) {
	frames, agent := t.TempDir(), filepath.Join(bin, "pulse-qr-agent")
	out := apps.Start(t, exec.Command(agent, "demo", "--headless", "--json", "--skew=-3h", "--frames", frames)).Exits(0)
	if !strings.HasPrefix(out, `{"state":"ALLOW",`) || strings.Count(out, "\n") != 3 {
		t.Error(out)
	}
	for _, pattern := range []string{"agent-*.png", "phone-*.png", "approval.png"} {
		kept, _ := filepath.Glob(filepath.Join(frames, pattern))
		read := apps.Start(t, exec.Command(agent, append([]string{"scan", "--json"}, kept...)...)).Exits(0)
		if strings.Count(read, `"PQ2:`) != len(kept) {
			t.Errorf("%s: %s", pattern, read)
		}
	}
}
