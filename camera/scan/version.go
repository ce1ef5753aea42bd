package scan

import (
	"cmp"
	"slices"

	"github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"
)

// candidate is a version that a code might be.
type candidate struct {
	version  int
	evidence float32 // from the timing and version modules: 1 at best, 0 for chance
	rank     float32
}

// significance is the evidence in standard deviations of chance.
func (c candidate) significance() float32 {
	timingModules := 2 * (symbol.Size(c.version) - 16)
	return c.evidence * sqrt(float32(timingModules))
}

// evident reports whether chance can hardly explain the evidence.
func (c candidate) evident() bool { return c.evidence > 0.7 || c.significance() > 4 }

// unmistakable is evidence that no other version could have.
const unmistakable = 0.85

// versions returns the versions near the rough one, likeliest first, or none if it is no code.
func (l *locator) versions(p *plane, c *corners) []candidate {
	if c.lookAlike(p) {
		return nil
	}
	rough := c.roughVersion()
	doubt := 0.9 + rough/8
	low, high := max(1, int(rough-doubt+1)), min(symbol.MaxVersion, int(rough+doubt))
	var blocks [2]versionBlock
	if high >= 7 {
		blocks = c.versionBlocks(p)
	}
	// The version blocks are quick to compare, so they say whose timing lines to try first.
	l.candidates = l.candidates[:0]
	for v := low; v <= high; v++ {
		spelt, off := spells(&blocks, v), (float32(v)-rough)/doubt
		l.candidates = append(l.candidates, candidate{v, spelt, spelt/2 - 0.25*off*off})
	}
	byRank := func(a, b candidate) int { return cmp.Compare(b.rank, a.rank) }
	slices.SortFunc(l.candidates, byRank)
	for i := range l.candidates {
		v := &l.candidates[i]
		evidence := c.timing(p, v.version)
		if v.version >= 7 {
			evidence = (evidence + v.evidence) / 2
		}
		v.evidence, v.rank = evidence, v.rank-v.evidence/2+evidence
		if evidence > unmistakable {
			return l.candidates[i : i+1]
		}
	}
	slices.SortFunc(l.candidates, byRank)
	return l.candidates
}

// timing compares neighbouring modules along the timing lines, whose colours a version would make differ.
func (c *corners) timing(p *plane, version int) float32 {
	equations := c.equations(version)
	h := equations.homography()
	var timing agreement
	for _, corner := range [2]int{topRight, bottomLeft} {
		if corner == c.guessed {
			continue
		}
		// Perspective hardly shows within a few modules.
		const stretch = 8
		var grays [17 + 4*symbol.MaxVersion]int32
		line := grays[:symbol.Size(version)-14]
		at := func(i int) point { return h.at(mirrored(point{float32(7 + i), 6}, corner)).times(p.scale) }
		for i, from := 0, at(0); i < len(line); i += stretch {
			to := at(i + stretch)
			p.line(line[i:min(i+stretch, len(line))], from, to.minus(from).times(1.0/stretch))
			from = to
		}
		for i, sign := 1, c.finders[corner].ink; i < len(line)-1; i, sign = i+1, -sign {
			timing.add(sign * float32(line[i-1]+line[i+1]-2*line[i]))
		}
	}
	return timing.share()
}

// mirrored takes a place by the top right finder to its twin by the given one.
func mirrored(module point, corner int) point {
	if corner == bottomLeft {
		return point{module.y, module.x}
	}
	return module
}

// versionBlock is the light of the 18 modules that spell a version of 7 or more.
type versionBlock [18]float32

// versionBlocks samples both copies. Each is next to a finder, whose own axes locate it even on a bent code.
func (c *corners) versionBlocks(p *plane) (blocks [2]versionBlock) {
	for i, corner := range [2]int{topRight, bottomLeft} {
		if corner == c.guessed {
			continue
		}
		f := &c.finders[corner]
		for bit := range blocks[i] {
			x, y, _ := symbol.VersionModule(7, bit)
			from := mirrored(point{float32(x), float32(y)}.minus(centreOf(topRight, 7)), corner)
			blocks[i][bit] = grayUnit * f.ink * p.gray(f.at(from.x, from.y).times(p.scale))
		}
	}
	return blocks
}

// spells compares each of the blocks' modules with those above and to the left, as a version would have them.
func spells(blocks *[2]versionBlock, version int) float32 {
	if version < 7 {
		return 0
	}
	var a agreement
	var lights [len(blocks[0])]float32
	for bit := range lights {
		if _, _, dark := symbol.VersionModule(version, bit); !dark {
			lights[bit] = 1
		}
		for i := range blocks {
			grays := &blocks[i]
			if bit >= 3 {
				a.add((lights[bit] - lights[bit-3]) * (grays[bit] - grays[bit-3]))
			}
			if bit%3 > 0 {
				a.add((lights[bit] - lights[bit-1]) * (grays[bit] - grays[bit-1]))
			}
		}
	}
	return a.share()
}

// agreement sums differences that should all be positive.
type agreement struct{ signed, total float32 }

func (a *agreement) add(difference float32) {
	a.signed += difference
	a.total += abs(difference)
}

func (a *agreement) share() float32 { return a.signed / (a.total + grayUnit) }
