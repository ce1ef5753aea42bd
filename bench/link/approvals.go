package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// The peer runs on the first of our seeds, and medians are compared on those alone.
const (
	approvalSeeds = 100
	sharedSeeds   = 21
	payloadSeeds  = 7
)

const (
	// aimWithin is nearly the whole of a permit's 30 seconds, and so of the phone's search.
	aimWithin = 28 * time.Second
	// otherPose sets an earlier approval's seed apart from that of the one after it.
	otherPose = 1 << 32
)

// aimOf is when a seed's camera is aimed, after the first frame. It is the same for every contender.
func aimOf(seed uint64) time.Duration {
	return time.Duration(rand.New(rand.NewPCG(seed, 2)).Int64N(int64(aimWithin)))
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

// approveTwice times, for each seed, an approval to a camera that is new to the workstation, and the next one.
func (a *apps) approveTwice(profile optics.Profile) (first, next, gates times, err error) {
	for _, seed := range seeds(approvalSeeds) {
		if err := a.Workstation.SetCamera(fmt.Sprint(profile.Name, seed)); err != nil {
			return nil, nil, nil, err
		}
		earlier, _, earlierErr := a.approve(profile, seed+otherPose)
		took, gate, err := a.approve(profile, seed)
		if err := errors.Join(earlierErr, err); err != nil {
			return nil, nil, nil, err
		}
		first, next, gates = append(first, earlier), append(next, took), append(gates, gate)
	}
	return first, next, gates, nil
}

func (r *report) approvals(a *apps, p *peer, packed []byte) error {
	fmt.Printf("From aiming the webcam, at any moment, to ALLOW, in ms. Both sides carry the same %d bytes.\n",
		len(packed))
	fmt.Fprintln(r, "profile\tours\tp95\tp99\tof which gate\ta first approval\tp95\tBC-UR\tsooner")
	for _, profile := range optics.Profiles() {
		first, ours, gates, err := a.approveTwice(profile)
		if err != nil {
			return err
		}
		// The peer would also have to pass the gate to reach ALLOW, so our gate's time is added to its own.
		median, gate := ours[:sharedSeeds].median(), gates[:sharedSeeds].median()
		theirs, cell, err := raceCell(p, packed, profile, sharedSeeds, gate)
		if err != nil {
			return err
		}
		p95, firstP95 := ours.percentile(95), first.percentile(95)
		fmt.Fprintf(r, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", profile.Name, ms(median), ms(p95),
			ms(ours.percentile(99)), ms(gate), ms(first.median()), ms(firstP95),
			cell, r.compare(profile.Name, median, theirs, 2))
		r.judge(p95 <= 100*time.Millisecond, "%s p95 %s ms (100)", profile.Name, ms(p95))
		r.judge(firstP95 <= time.Second, "%s first p95 %s ms (1000)", profile.Name, ms(firstP95))
	}
	return r.Flush()
}

func (r *report) payloads(a *apps, p *peer) error {
	profile := optics.GoodPhone
	var ours times
	for _, seed := range seeds(payloadSeeds) {
		took, err := a.present(profile, seed)
		if err != nil {
			return err
		}
		ours = append(ours, took)
	}
	compressed := qrwire.Padding{Step: 1, Limit: payloadBytes}.Pad(longText(*firstSeed))
	theirs, cell, err := raceCell(p, compressed, profile, payloadSeeds, 0)
	if err != nil {
		return err
	}
	fmt.Println("\nFrom aiming the phone, at any moment, to a 16 KiB payload on it, in ms. Both sides compress it.")
	fmt.Fprintln(r, "profile\tours\tBC-UR\tsooner")
	fmt.Fprintf(r, "%s\t%s\t%s\t%s\n", profile.Name, ms(ours.median()), cell,
		r.compare("16 KiB", ours.median(), theirs, 2))
	return r.Flush()
}
