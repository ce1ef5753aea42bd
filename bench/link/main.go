// Command link measures the optical link against BC-UR and plain codes read by zxing-cpp, on the
// same simulated screens and cameras, and fails if it misses a goal. Run it with
// "make bench-link".
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
)

var (
	python    = flag.String("python", "python3", "a Python that has zxing-cpp 2.3")
	bcur      = flag.String("bcur", ".", "the folder where npm installed @ngraveio/bc-ur")
	firstSeed = flag.Uint64("seed", 20001, "chooses the poses, rooms and noise")
	app       = flag.String("app", "", "the program built from bench/link/app")
	appTime   = flag.Duration("app-time", shortestRun, "how long the app scans")
	rows      = flag.String("rows", "approvals,groups,payloads,bulk,diffs,app", "what to measure; also hard-bulk")
)

func seeds(count int) (seeds []uint64) {
	for i := range uint64(count) {
		seeds = append(seeds, *firstSeed+i)
	}
	return seeds
}

// report collects the goals' verdicts.
type report struct {
	*tabwriter.Writer
	met, missed []string
}

func (r *report) judge(met bool, format string, values ...any) {
	if result := fmt.Sprintf(format, values...); met {
		r.met = append(r.met, result)
	} else {
		r.missed = append(r.missed, result)
	}
}

func ms(d time.Duration) string {
	if d == never {
		return "never"
	}
	return fmt.Sprintf("%.0f", d.Seconds()*1000)
}

// compare judges how much sooner we are. A peer that never finishes took at least its patience.
func (r *report) compare(name string, ours, theirs time.Duration, goal float64) string {
	ratio := min(theirs, peerPatience).Seconds() / ours.Seconds()
	result := fmt.Sprintf("%.1fx", ratio)
	if theirs == never {
		result = "over " + result
	}
	r.judge(ratio >= goal, "%s %s sooner (goal %gx)", name, result, goal)
	return result
}

func run() error {
	dir, err := os.MkdirTemp("", "bench-link")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	p, err := startPeer(*python, *bcur)
	if err != nil {
		return err
	}
	defer p.close()
	a, err := startApps(dir)
	if err != nil {
		return err
	}

	defer a.Close()
	packed, err := a.sampleApproval()
	if err != nil {
		return err
	}

	fmt.Print("Screens and cameras are simulated; processing is measured. Times are medians unless marked.\n\n")
	r := &report{Writer: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	measures := map[string]func() error{
		"approvals": func() error { return r.approvals(a, p, packed) },
		"groups":    func() error { return r.groups(a) },
		"payloads":  func() error { return r.payloads(a, p) },
		"bulk":      func() error { return r.mebibytes(p.scanner, optics.FullHDPhone, optics.GoodPhone) },
		"hard-bulk": func() error { return r.mebibytes(p.scanner, optics.HardPhone) },
		"diffs":     func() error { return r.diffs(dir) },
		"app":       func() error { return r.weigh(dir, packed) },
	}
	for name := range strings.SplitSeq(*rows, ",") {
		measure, known := measures[name]
		if !known {
			return fmt.Errorf("there are no rows named %q", name)
		}
		if err := measure(); err != nil {
			return err
		}
	}
	fmt.Println()
	if len(r.missed) > 0 {
		return errors.New("MISSED " + strings.Join(r.missed, "; "))
	}
	fmt.Println("bench-link: every goal measured is met: " + strings.Join(r.met, "; "))
	return nil
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Println("bench-link:", err)
		os.Exit(1)
	}
}
