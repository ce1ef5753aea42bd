package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/bench/link/clip"
)

const (
	megabyte = 1e6
	// flatWithin is how much anonymous memory may grow from the run's second quarter to its last.
	flatWithin = 5 * megabyte
	// shortestRun has time to warm up, and to play the whole clip in each quarter.
	shortestRun = 24 * time.Second
)

// weigh measures the app's memory and processor time while it scans a clip of approval, on its own
// display.
func (r *report) weigh(dir string, approval []byte) error {
	clipPath := filepath.Join(dir, "clip")
	if err := clip.Record(clipPath, approval, *firstSeed); err != nil {
		return err
	}
	span := max(*appTime, shortestRun)
	process := exec.Command("xvfb-run", "--auto-servernum",
		"--server-args=-screen 0 1280x800x24", *app, clipPath, span.String())
	process.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "LANGUAGE=en")
	process.Stderr = os.Stderr
	output, err := process.Output()
	var usage clip.Usage
	if err == nil {
		err = json.Unmarshal(output, &usage)
	}
	if err != nil {
		return fmt.Errorf("running the app: %w", err)
	}

	fullest := slices.MaxFunc(usage.Memory, func(a, b clip.Memory) int { return cmp.Compare(a.Resident, b.Resident) })
	// The kernel may drop a file's pages at any time, which would hide a leak.
	var anonymous []int64
	for _, memory := range usage.Memory {
		anonymous = append(anonymous, memory.Anonymous)
	}
	peak, quarter := float64(fullest.Resident), len(anonymous)/4
	growth := float64(slices.Max(anonymous[3*quarter:]) - slices.Max(anonymous[quarter:2*quarter]))
	scanning := max(usage.Empty.Percent(), usage.Code.Percent())
	fmt.Printf("\nThe workstation's window scanning 720p for %v: %d frames, drawn without a graphics card.\n",
		span, usage.Empty.Frames+usage.Code.Frames)
	fmt.Fprintln(r, "peak MB\tsoftware renderer\tgrowth\tscanning, no code\twith a code\twhole process")
	fmt.Fprintf(r, "%.0f\t%.0f\t%+.1f\t%.1f%%\t%.1f%%\t%.0f%%\n",
		peak/megabyte, float64(fullest.Renderer)/megabyte, growth/megabyte,
		usage.Empty.Percent(), usage.Code.Percent(), 100*usage.Process.Seconds()/span.Seconds())
	r.judge(peak < 150*megabyte, "app %.0f MB (150)", peak/megabyte)
	r.judge(growth < flatWithin, "growth %+.1f MB in %v (flat)", growth/megabyte, span)
	r.judge(scanning < 5, "scanning %.1f%% of a core (5)", scanning)
	return r.Flush()
}
