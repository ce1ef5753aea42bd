package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"rsc.io/qr/coding"

	"github.com/pulse-qr/pulse-qr/bench/zxing"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// plainClip is how long each seed films plain codes: a whole number of pictures at every rate.
const plainClip = 400 * time.Millisecond

// plainCodes is one setting of the peer for documents: a few large codes, read by zxing-cpp.
// Its erasure code is ideal and free, so each distinct code read counts for all the bytes that it can hold.
type plainCodes struct {
	qrwire.Layout
	rate int
}

func (p plainCodes) String() string {
	return fmt.Sprintf("%d of version %d, %d fps", p.Columns*p.Rows, p.Version, p.rate)
}

func (p plainCodes) bytesEach() int {
	const header = 3 // of a code's byte mode
	return coding.Version(p.Version).DataBytes(coding.L) - header
}

// ceiling is its bytes a second if every code is read.
func (p plainCodes) ceiling() float64 { return float64(p.Columns * p.Rows * p.bytesEach() * p.rate) }

// plainSettings fill the monitor at whole pixels a module. Of the versions that come out at one scale,
// every second one is tried, from the largest down.
func plainSettings() (all []plainCodes) {
	for _, grid := range [][2]int{{1, 1}, {2, 1}, {2, 2}} {
		var last qrwire.Layout
		for version := 40; version >= 25; version-- {
			l := qrwire.Layout{Columns: grid[0], Rows: grid[1], Version: version}
			l.Scale = min(monitor.Width/l.Modules().X, monitor.Height/l.Modules().Y)
			if l.Scale != last.Scale || version < last.Version-1 {
				all, last = append(all, plainCodes{l, 10}, plainCodes{l, 15}, plainCodes{l, 30}), l
			}
		}
	}
	slices.SortStableFunc(all, func(a, b plainCodes) int { return cmp.Compare(b.ceiling(), a.ceiling()) })
	return all
}

// bestPlainCodes returns the setting with the highest mean of bytes a second over the seeds, and that mean.
// A setting is dropped as soon as reading every code from then on would not make it the best.
func bestPlainCodes(scanner *zxing.Reader, profile optics.Profile) (best plainCodes, most float64, err error) {
	for _, setting := range plainSettings() {
		possible := setting.ceiling()
		for i, seed := range wallSeeds(bulkSeeds) {
			if possible <= most {
				break
			}
			rate, err := setting.film(scanner, profile, seed, spreadAim(i, bulkSeeds, wallCycle))
			if err != nil {
				return best, 0, err
			}
			possible -= (setting.ceiling() - rate) / bulkSeeds
		}
		if possible > most {
			best, most = setting, possible
		}
	}
	return best, most, nil
}

// film returns the bytes a second of one seed, from the second frame on.
func (p plainCodes) film(
	scanner *zxing.Reader, profile optics.Profile, seed uint64, aimed time.Duration,
) (float64, error) {
	random := rand.New(rand.NewPCG(seed, 3))
	const interval = time.Second / cameraRate
	f := newFilming(profile, seed, aimed+3*interval, func() *qrwire.Wall { return p.wall(random) })
	f.due = aimed.Truncate(interval)
	seen, atFirst, first := map[string]bool{}, 0, f.capture
	for frames := 0; max(f.capture, f.busyUntil-interval) <= first+plainClip; frames++ {
		texts, work, err := scanner.Read(f.frame())
		if err != nil {
			return 0, err
		}
		f.busyUntil += work
		for _, text := range texts {
			seen[text] = true
		}
		if frames == 0 {
			atFirst = len(seen)
		}
		if frames == 3 && len(seen) == 0 && profile.Hunt == 0 {
			break // four frames show every picture once, so this pose is past reading
		}
	}
	return min(float64((len(seen)-atFirst)*p.bytesEach())/plainClip.Seconds(), p.ceiling()), nil
}

// wall is full of random digits, which look the same as random bytes.
func (p plainCodes) wall(random *rand.Rand) *qrwire.Wall {
	wall := &qrwire.Wall{Layout: p.Layout, Hold: time.Second / time.Duration(p.rate)}
	for range p.Columns * p.Rows {
		digits := make([]byte, (p.bytesEach()-len(qrwire.Prefix)-1)*8*3/10)
		for i := range digits {
			digits[i] = '0' + byte(random.IntN(10))
		}
		wall.Texts = append(wall.Texts, qrwire.Prefix+string(digits))
	}
	return wall
}
