package camera

import (
	"image"
	"math"
	"slices"
)

// The picture asked of a phone: enough for many codes at once, and the most that phones commonly stream at 30 fps.
const (
	phoneWidth, phoneHeight = 1920, 1080
	phoneFrameRate          = 30
	// Metering for the room overexposes a monitor, and its white eats into the black modules.
	phoneExposureStops = -1.0
)

// uprightTurns gives the clockwise quarter turns that make a frame upright, from
// the degrees that Android reports for the sensor and the display's quarter turns.
func uprightTurns(side string, sensorDegrees, displayTurns int) int {
	if side == Back {
		displayTurns = -displayTurns
	}
	return (sensorDegrees/90 + displayTurns) & 3
}

// turnLuma fills dst from a Y plane, turned clockwise by 0 to 3 quarter turns. It
// reports false, with dst untouched, if src is too short.
func turnLuma(dst *image.Gray, src []byte, rowStride, turns int) bool {
	if turns == 0 {
		return copyLuma(dst, src, rowStride, 1)
	}
	width, height := dst.Rect.Dx(), dst.Rect.Dy()
	columns, rows := width, height
	if turns != 2 {
		columns, rows = height, width
	}
	lastRow, lastColumn := (rows-1)*rowStride, columns-1
	if rows <= 0 || columns <= 0 || rowStride < columns || len(src) <= lastRow+lastColumn {
		return false
	}
	// Where dst's first pixel is in src, and how far its right and lower neighbours are.
	first, right, down := lastRow, -rowStride, 1
	switch turns {
	case 2:
		first, right, down = lastRow+lastColumn, -1, -rowStride
	case 3:
		first, right, down = lastColumn, rowStride, -1
	}
	const strip = 64 // few enough rows of src to stay in the cache
	for left := 0; left < width; left += strip {
		for y := range height {
			out, at := dst.Pix[y*dst.Stride+left:][:min(strip, width-left)], first+left*right+y*down
			for x := range out {
				out[x] = src[at]
				at += right
			}
		}
	}
	return true
}

// pickSize takes Android's list of (format, width, height, isInput), and gives the
// YUV output nearest to the size we want, or zeroes.
func pickSize(streams []int32) (width, height int32) {
	const yuv = 0x23 // AIMAGE_FORMAT_YUV_420_888
	nearest := math.Inf(1)
	for s := range slices.Chunk(streams[:len(streams)/4*4], 4) {
		distance := math.Abs(math.Log(float64(s[1])/phoneWidth)) + math.Abs(math.Log(float64(s[2])/phoneHeight))
		if s[0] == yuv && s[3] == 0 && distance < nearest {
			width, height, nearest = s[1], s[2], distance
		}
	}
	return width, height
}

// pickFrameRates takes Android's list of (lowest, highest), and gives the range
// that slows least in the dark, or nil. A long exposure blends two codes.
func pickFrameRates(ranges []int32) (best []int32) {
	for r := range slices.Chunk(ranges[:len(ranges)/2*2], 2) {
		if r[1] <= phoneFrameRate && (best == nil || r[1] > best[1] || r[1] == best[1] && r[0] > best[0]) {
			best = r
		}
	}
	return best
}

// pickExposure takes Android's (lowest, highest) compensation and its step as
// (numerator, denominator), and gives the steps to ask for, or nil.
func pickExposure(limits, step []int32) []int32 {
	if len(limits) != 2 || len(step) != 2 || step[0] == 0 {
		return nil
	}
	steps := int32(math.Round(phoneExposureStops * float64(step[1]) / float64(step[0])))
	return []int32{min(max(steps, limits[0]), limits[1])}
}
