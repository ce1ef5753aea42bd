//go:build (linux && !android) || (cgo && windows) || (cgo && darwin && !ios)

package camera

import (
	"cmp"
	"slices"
)

// A code held at arm's length needs 720p. More pixels cost time and add little
// through a fixed-focus lens.
const (
	wantWidth  = 1280
	wantHeight = 720
)

// mode is one way a camera can stream.
type mode struct {
	format        string // a V4L2 four-character code, such as YUYV
	width, height int
	fps           float64
}

const formatMJPEG = "MJPG"

// bestMode prefers, in turn: a usable rate, a size near 720p, a smooth rate, and
// pixels that need no JPEG decoding. Modes must not be empty.
func bestMode(modes []mode) mode {
	return slices.MinFunc(modes, func(a, b mode) int {
		return cmp.Or(
			prefer(a.fps >= 9, b.fps >= 9),
			cmp.Compare(a.misfit(), b.misfit()),
			cmp.Compare(min(b.fps, 24), min(a.fps, 24)),
			prefer(a.format != formatMJPEG, b.format != formatMJPEG),
		)
	})
}

// misfit is 1 at the wanted size. Too few pixels count for more than too many.
func (m mode) misfit() float64 {
	ratio := float64(m.width*m.height) / (wantWidth * wantHeight)
	return max(ratio, 1/(ratio*ratio))
}

// prefer sorts what has a quality ahead of what lacks it.
func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
