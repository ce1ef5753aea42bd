package qrwire

import (
	"cmp"
	"slices"
	"time"
)

// Look is one way to show a code to a webcam: a white, and how coarse its frames are. Each frame says which it
// is in, so the receiver can tell the sender where to start next time. The zero Look is none.
type Look uint8

// Bloom, not density, is what most often defeats a webcam, so there are more whites than densities.
var (
	whites     = []uint8{70, 95, 125, 160, 200, 255}
	capacities = []int{version10, version5, version3}
)

const (
	// usualWhite gives about a third of the light, and suits the widest range of cameras.
	usualWhite = 3
	// whiteHold is the least time at one white. It keeps a screen under three changes a second.
	whiteHold = 400 * time.Millisecond
	// firstHold is how long a search stays at its start when nothing is known, and knownHold at a look that has worked.
	firstHold, knownHold = 800 * time.Millisecond, 3 * time.Second
)

func lookOf(coarseness, white int) Look { return Look(1 + coarseness*len(whites) + white) }

func (l Look) known() bool     { return l > 0 && int(l) <= len(capacities)*len(whites) }
func (l Look) coarseness() int { return int(l-1) / len(whites) }
func (l Look) white() int      { return int(l-1) % len(whites) }

// coarse reports whether the look cuts an approval into parts, which take longer to read.
func (l Look) coarse() bool { return l.known() && l.coarseness() > 0 }

func (l Look) stage(least time.Duration) stage {
	s := stage{capacity: capacities[l.coarseness()], level: LevelL, white: whites[l.white()], least: least, look: l}
	if s.white == 255 && !l.coarse() {
		s.level = LevelM // for a spot of glare, which is the usual reason to need full light
	}
	return s
}

// search returns the stages of a search from a look, or from the usual one if that is not known.
//
// The sender cannot tell a camera that fails from one that is not yet aimed. So where a look has worked, parts
// take under a twentieth of the time: any camera reads them late, whereas a good one reads every white at once.
func search(from Look) []stage {
	if !from.known() {
		return lap(lookOf(0, usualWhite), firstHold, 1, 2)
	}
	if from.coarse() {
		return lap(from, knownHold, 0, len(capacities)-from.coarseness())
	}
	plain := lap(from, knownHold)
	return slices.Concat(lap(from, knownHold, 1), plain, lap(from, knownHold, 2), plain)
}

// lap holds a look, steps down through the dimmer whites and back, tries other coarsenesses, and steps up
// through the brighter whites and back.
func lap(home Look, hold time.Duration, coarsenesses ...int) []stage {
	stages := []stage{home.stage(hold)}
	if home.coarse() {
		// A camera that can read whole frames again gets the chance to say so.
		brief := []stage{home.stage(whiteHold), lookOf(0, home.white()).stage(wholeHold)}
		stages = slices.Repeat(brief, int(hold/whiteHold))
	}
	at := home.white()
	stepTo := func(white int) {
		for at != white {
			at += cmp.Compare(white, at)
			stages = append(stages, lookOf(home.coarseness(), at).stage(whiteHold))
		}
	}
	stepTo(0)
	stepTo(home.white())
	for _, coarseness := range coarsenesses {
		trial := lookOf(coarseness, at).stage(wholeHold)
		if !home.coarse() {
			trial.between = home
		}
		stages = append(stages, trial)
	}
	stepTo(len(whites) - 1)
	stepTo(home.white())
	return stages
}

// Tally counts the frames that a camera has read in each look. The zero Tally is empty.
type Tally struct{ reads map[Look]int }

// Add counts one frame.
func (t *Tally) Add(look Look) {
	if t.reads == nil {
		t.reads = map[Look]int{}
	}
	if look.known() {
		t.reads[look]++
	}
}

// Best returns the least coarse look that was read, and of those the one read most often. It is zero if none was.
func (t *Tally) Best() (best Look) {
	unusual := func(l Look) int { return max(l.white()-usualWhite, usualWhite-l.white()) }
	for look, reads := range t.reads {
		order := cmp.Or(look.coarseness()-best.coarseness(), t.reads[best]-reads,
			unusual(look)-unusual(best), cmp.Compare(look, best))
		if best == 0 || order < 0 {
			best = look
		}
	}
	return best
}
