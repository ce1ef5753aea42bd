package symbol

import "github.com/makiuchi-d/gozxing/qrcode/decoder"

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

// readFormat returns the word that best fits both copies together.
func (l *Layout) readFormat(grid []int32, mirrored bool) format {
	var votes [formatBits]int32
	total := int32(1)
	for _, places := range l.format {
		for bit, at := range places {
			place := int(at)
			if mirrored {
				place = l.mirror(at)
			}
			vote := min(max(grid[place], -Sure), Sure)
			votes[bit] += vote
			total += max(vote, -vote)
		}
	}
	best, bestScore := 0, -total
	for value, word := range formatWords {
		var score int32
		for bit, vote := range votes {
			score += vote * (int32(word>>bit&1)*2 - 1)
		}
		if score > bestScore {
			best, bestScore = value, score
		}
	}
	level, _ := decoder.ErrorCorrectionLevel_ForBits(uint(best >> 3)) // any two bits are a level
	return format{level, best & 7, mirrored, float32(bestScore) / float32(total)}
}
