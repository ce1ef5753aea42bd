package symbol

import (
	"math"
	"math/bits"

	"github.com/makiuchi-d/gozxing/qrcode/decoder"
)

const formatBits = 15

// format is a reading of the format word.
type format struct {
	level    decoder.ErrorCorrectionLevel
	mask     int
	mirrored bool
	match    float32 // 1 if every module agrees
}

// formatWords holds the 32 words: two bits of level, three of mask, ten of BCH code.
var formatWords = func() (words [32]uint16) {
	for value := range words {
		check := value << 10
		for bit := 4; bit >= 0; bit-- {
			if check>>(10+bit)&1 == 1 {
				check ^= 0x537 << bit
			}
		}
		words[value] = uint16(value<<10|check) ^ 0x5412
	}
	return words
}()

// formatVotes adds up both copies of each bit. The total is what a perfect match would score.
func (l *Layout) formatVotes(mirrored bool, darkness func(at int) int32) (votes [formatBits]int32, total int32) {
	for _, places := range l.format {
		for bit, at := range places {
			place := int(at)
			if mirrored {
				place = l.mirror(at)
			}
			vote := min(max(darkness(place), -Sure), Sure)
			votes[bit] += vote
			total += max(vote, -vote)
		}
	}
	return votes, total + 1
}

// readFormat returns the word that best fits both copies together.
func (l *Layout) readFormat(grid []int32, mirrored bool) format {
	votes, total := l.formatVotes(mirrored, func(at int) int32 { return grid[at] })
	best, bestScore := bestWord(&votes)
	level, _ := decoder.ErrorCorrectionLevel_ForBits(uint(best >> 3)) // any two bits are a level
	return format{level, best & 7, mirrored, float32(bestScore) / float32(total)}
}

func bestWord(votes *[formatBits]int32) (best int, bestScore int32) {
	// A word's score is twice the sum of its dark bits' votes, less the sum of all.
	var sums [3][32]int32 // for each five bits, and each of their values
	for part := range sums {
		for value := 1; value < 32; value++ {
			sums[part][value] = sums[part][value&(value-1)] + votes[5*part+bits.TrailingZeros(uint(value))]
		}
	}
	all := sums[0][31] + sums[1][31] + sums[2][31]
	bestScore = math.MinInt32
	for value, word := range formatWords {
		if score := 2*(sums[0][word&31]+sums[1][word>>5&31]+sums[2][word>>10&31]) - all; score > bestScore {
			best, bestScore = value, score
		}
	}
	return best, bestScore
}

// FormatMatch is how well the format modules spell any word, mirrored or not: 1 at best, and about
// a half by chance. The darkness of each is asked for by its place in a version 1 code.
func FormatMatch(darkness func(x, y int) int32) float32 {
	l, best := ForVersion(1), float32(0)
	for _, mirrored := range [2]bool{false, true} {
		votes, total := l.formatVotes(mirrored, func(at int) int32 {
			return darkness(at%l.Stride-Margin, at/l.Stride-Margin)
		})
		_, score := bestWord(&votes)
		best = max(best, float32(score)/float32(total))
	}
	return best
}
