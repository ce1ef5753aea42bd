package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
)

type historyCommand struct {
	Agent string `arg:"" type:"existingfile" help:"The pulse-qr-agent command."`
	Acts  int    `default:"100000" help:"Acts of history. The targets are for the default."`
}

func (c *historyCommand) Run(r *run) error {
	fmt.Printf("Making a history of %d real acts, which takes some minutes\n", c.Acts)
	scratch, err := gatetest.FastFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var rigs [2]*rig.Rig
	for i, acts := range []int{0, c.Acts} {
		name := strconv.Itoa(i)
		rigs[i], err = rig.New(filepath.Join(scratch, name), rig.Options{})
		if err != nil {
			return err
		}
		defer rigs[i].Close()
		if err := fill(rigs[i], acts, filepath.Join(r.dir, name)); err != nil {
			return err
		}
	}

	// The two take turns, so that a busy machine slows both alike.
	var workstation, phone [2][]time.Duration
	for n := range 1000 {
		t, err := pay(rigs[n%2])
		if err != nil {
			return err
		}
		workstation[n%2] = append(workstation[n%2], t.shown.Sub(t.asked)+t.answered.Sub(t.scanned))
		phone[n%2] = append(phone[n%2], t.scanned.Sub(t.shown))
	}
	compare := func(what string, times [2][]time.Duration) {
		empty, full := percentile(times[0], 50), percentile(times[1], 50)
		r.report(what+", with history against none", full/empty, 1.15, "x",
			fmt.Sprintf("(medians %.2f and %.2f ms)", full, empty))
	}
	compare("a request", workstation)
	compare("the phone's part", phone)
	return c.verify(r, rigs[1].Workstation.Dir())
}

// fill runs the acts, and then moves the workstation's folder to the disk under test.
func fill(r *rig.Rig, acts int, disk string) error {
	err := grant(r, nil, "pay")
	for i := 0; i < acts && err == nil; i++ {
		_, err = pay(r)
	}
	if err != nil {
		return err
	}
	dir := r.Workstation.Dir()
	return r.Restart(func() error {
		return errors.Join(os.CopyFS(disk, os.DirFS(dir)), os.RemoveAll(dir), os.Symlink(disk, dir))
	})
}

func (c *historyCommand) verify(r *run, state string) error {
	// A child's peak memory includes its parent's at the fork, so a small program must start it,
	// not this one.
	peakFile := filepath.Join(r.dir, "peak")
	began := time.Now()
	command := exec.Command("time", "-f", "%M", "-o", peakFile, c.Agent, "log", "verify", "--state", state)
	output, err := command.CombinedOutput()
	took := time.Since(began)
	if err != nil {
		return fmt.Errorf("log verify: %w: %s", err, output)
	}
	peak, err := os.ReadFile(peakFile)
	if err != nil {
		return err
	}
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	if err != nil {
		return err
	}
	cpu := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	r.report("log verify, time", took.Seconds(), 30, "s",
		fmt.Sprintf("(%.1f s of processor time, on %d cores)", cpu.Seconds(), runtime.NumCPU()))
	r.report("log verify, peak memory", kilobytes*1024/1e6, 100, "MB", "")
	fmt.Printf("log verify said: %s", output)
	return nil
}
