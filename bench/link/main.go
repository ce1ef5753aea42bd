// Command link measures the optical link against BC-UR read by zxing-cpp, on the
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
	firstSeed = flag.Uint64("seed", 1, "chooses the poses, rooms and noise")
	app       = flag.String("app", "", "the program built from bench/link/app")
	appTime   = flag.Duration("app-time", shortestRun, "how long the app scans")
	appOnly   = flag.Bool("app-only", false, "skip the races with the peer")
)

// The peer runs on the first of our seeds, and medians are compared on those alone.
const (
	approvalSeeds = 100
	sharedSeeds   = 21
	payloadSeeds  = 7
)

func seeds(count int) (seeds []uint64) {
	for i := range uint64(count) {
		seeds = append(seeds, *firstSeed+i)
	}
	return seeds
}

// lateAim spreads the moments when a camera is aimed over a schedule's whole cycle.
func lateAim(i, count int, cycle time.Duration) time.Duration {
	return cycle * time.Duration(i+1) / time.Duration(count)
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
	r.judge(ratio >= goal, "%s %s sooner (goal %.0fx)", name, result, goal)
	return result
}

// raceCell is the peer's median, with extra added, and its table cell.
func raceCell(
	p *peer, message []byte, profile optics.Profile, count int, extra time.Duration,
) (time.Duration, string, error) {
	best, median, err := p.race(message, profile, seeds(count))
	if median == never {
		return never, "never", err
	}
	return median + extra, fmt.Sprintf("%s (%v)", ms(median+extra), best), err
}

func (r *report) approvals(a *apps, p *peer, packed, asJSON []byte) error {
	fmt.Printf("Approval first shown to ALLOW, in ms. It is %d bytes packed and %d as JSON.\n",
		len(packed), len(asJSON))
	fmt.Fprintln(r,
		"profile\tours\tp95\tp99\tof which gate\taimed late\tp95\tJSON over BC-UR\tsooner\tpacked over BC-UR")
	for _, profile := range optics.Profiles() {
		var ours, gates, late times
		for i, seed := range seeds(approvalSeeds) {
			took, gate, err := a.approve(profile, seed, 0)
			ours, gates = append(ours, took), append(gates, gate)
			if err == nil && i < sharedSeeds {
				took, _, err = a.approve(profile, seed, lateAim(i, sharedSeeds, 2*time.Second))
				late = append(late, took)
			}
			if err != nil {
				return err
			}
		}
		// The peer would also have to pass the gate to reach ALLOW, so our gate's time is added to
		// its own.
		median, gate := ours[:sharedSeeds].median(), gates[:sharedSeeds].median()
		theirs, jsonCell, jsonErr := raceCell(p, asJSON, profile, sharedSeeds, gate)
		_, packedCell, packedErr := raceCell(p, packed, profile, sharedSeeds, gate)
		if err := errors.Join(jsonErr, packedErr); err != nil {
			return err
		}
		p95, p99 := ours.percentile(95), ours.percentile(99)
		fmt.Fprintln(r, strings.Join([]string{
			profile.Name, ms(median), ms(p95), ms(p99), ms(gate), ms(late.median()), ms(late.percentile(95)),
			jsonCell, r.compare(profile.Name, median, theirs, 5), packedCell,
		}, "\t"))
		switch profile {
		case optics.FairWebcam:
			r.judge(p95 < 250*time.Millisecond, "fair-webcam p95 %s ms (250)", ms(p95))
		case optics.BadWebcam:
			r.judge(p99 <= 2*time.Second, "bad-webcam p99 %s ms (2000)", ms(p99))
		}
	}
	return r.Flush()
}

func (r *report) payloads(a *apps, p *peer) error {
	profile := optics.GoodPhone
	var ours, late times
	for i, seed := range seeds(payloadSeeds) {
		took, err := a.present(profile, seed, 0)
		tookLate, lateErr := a.present(profile, seed, lateAim(i, payloadSeeds, 9*time.Second))
		if err := errors.Join(err, lateErr); err != nil {
			return err
		}
		ours, late = append(ours, took), append(late, tookLate)
	}
	theirs, cell, err := raceCell(p, longText(*firstSeed), profile, payloadSeeds, 0)
	if err != nil {
		return err
	}
	fmt.Println("\nA 16 KiB payload first shown to on the phone, in ms.")
	fmt.Fprintln(r, "profile\tours\taimed late\tBC-UR\tsooner")
	fmt.Fprintf(r, "%s\t%s\t%s\t%s\t%s\n", profile.Name, ms(ours.median()),
		ms(late.median()), cell, r.compare("16 KiB", ours.median(), theirs, 2))
	return r.Flush()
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
	packed, asJSON, err := a.sampleApproval()
	if err != nil {
		return err
	}

	fmt.Print("Screens and cameras are simulated; processing is measured. Times are medians unless marked.\n\n")
	r := &report{Writer: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	if !*appOnly {
		err = errors.Join(r.approvals(a, p, packed, asJSON), r.payloads(a, p))
	}
	err = errors.Join(err, r.weigh(dir, packed))
	if err != nil {
		return err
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
