package scan

// tone is a curve for the samples' darkness. Overexposure squeezes paper and
// thin ink together at the light end; the curve pulls them apart again.
type tone struct{ light, span, bend float32 }

// measureTone returns the curve that puts the median sample midway between paper
// and ink, where it belongs as half a code is dark, and whether it differs much from a line.
func (d *deblurrer) measureTone() (t tone, bent bool) {
	var counts [256]int
	for y := range d.layout.Size {
		for _, sample := range d.row(d.samples, y) {
			counts[uint8(sample/grayUnit)]++
		}
	}
	level, seen := 0, counts[0]
	percentile := func(percent int) float32 {
		for ; 100*seen < percent*d.layout.Size*d.layout.Size; seen += counts[level] {
			level++
		}
		return float32(level * grayUnit)
	}
	light, middle, dark := percentile(20), percentile(50), percentile(90)
	share := clamp((middle-light)/(dark-light+1), 0.05, 1)
	return tone{light, dark - light + 1, share / (1 - share + 1e-6)}, share < 0.36
}

func (d *deblurrer) applyTone(t tone) {
	for y := range d.layout.Size {
		row := d.row(d.samples, y)
		for x, sample := range row {
			level := clamp((float32(sample)-t.light)/t.span, 0, 1)
			row[x] = int32(200 * grayUnit * level / (level + t.bend*(1-level)))
		}
	}
}
