package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/bench/link/clip"
	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
)

const (
	megabyte = 1e6
	// flatWithin is how much anonymous memory may grow from the run's second quarter to its last.
	flatWithin = 5 * megabyte
	// shortestRun has time to warm up, and to play the whole clip in each quarter.
	shortestRun = 24 * time.Second
)

// runApp runs the window on its own display, with its phone in this process.
func runApp(dir string, approval []byte, span time.Duration) (*clip.Usage, error) {
	clipPath, keyPath := filepath.Join(dir, "clip"), filepath.Join(dir, "delegate.key")
	delegate, err := client.CreateKey(keyPath)
	if err != nil {
		return nil, err
	}
	paired, err := newFileRig(dir, rig.Options{Delegate: &delegate, Passphrase: passphrase})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(paired.Close(), clip.Record(clipPath, approval, *firstSeed)); err != nil {
		return nil, err
	}
	process := exec.Command("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24", *app,
		"-clip", clipPath, "-time", span.String(), "-state", paired.Workstation.Dir(),
		"-recovery-key", paired.RecoveryKey, "-delegate-key", keyPath)
	process.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "LANGUAGE=en")
	var complaints strings.Builder // Fyne has one for each act, as there is no desktop to notify
	process.Stderr = &complaints
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, process.Start()); err != nil {
		return nil, err
	}
	usage, err := approveAll(filepath.Join(dir, "phone"), output, input)
	if err := errors.Join(err, output.Close(), process.Wait()); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, &complaints)
	}
	return usage, nil
}

func fullestOf(samples []clip.Memory) clip.Memory {
	return slices.MaxFunc(samples, func(a, b clip.Memory) int { return cmp.Compare(a.Own(), b.Own()) })
}

// weigh measures the app's memory and processor time while it scans a clip of approval, after a day's work.
func (r *report) weigh(dir string, approval []byte) error {
	span := max(*appTime, shortestRun)
	usage, err := runApp(filepath.Join(dir, "weighed"), approval, span)
	if err != nil {
		return fmt.Errorf("running the app: %w", err)
	}

	fullest := fullestOf(usage.Memory)
	// The kernel may drop a file's pages at any time, which would hide a leak.
	var anonymous []int64
	for _, memory := range usage.Memory {
		anonymous = append(anonymous, memory.Anonymous)
	}
	peak, quarter := float64(fullest.Own()), len(anonymous)/4
	growth := float64(slices.Max(anonymous[3*quarter:]) - slices.Max(anonymous[quarter:2*quarter]))
	scanning := max(usage.Empty.Percent(), usage.Code.Percent())
	fmt.Printf("\nThe workstation's window, after 200 acts and a 4 MiB document, scanning 720p for %v.\n"+
		"Memory is in MB, without the software renderer's libraries.\n", span)
	fmt.Fprintln(r, "peak\tduring the work\tthose libraries\tgrowth\tscanning, no code\twith a code\twhole process")
	fmt.Fprintf(r, "%.0f\t%.0f\t%.0f\t%+.1f\t%.1f%%\t%.1f%%\t%.0f%%\n",
		peak/megabyte, float64(fullestOf(usage.Working).Own())/megabyte,
		float64(fullest.Renderer)/megabyte, growth/megabyte,
		usage.Empty.Percent(), usage.Code.Percent(), 100*usage.Process.Seconds()/span.Seconds())
	r.judge(peak < 150*megabyte, "app %.0f MB (150)", peak/megabyte)
	r.judge(growth < flatWithin, "growth %+.1f MB in %v (flat)", growth/megabyte, span)
	r.judge(scanning < 5, "scanning %.1f%% of a core (5)", scanning)
	return r.Flush()
}
