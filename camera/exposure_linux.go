//go:build !android

package camera

import (
	"image"
	"math"
)

// Spans are counted in frames, about 30 a second.
const (
	darkestLevel  = 4
	settleFrames  = 4   // a new exposure takes this long to show
	steadyFrames  = 10  // the view must hold this long before a trial; most codes are read sooner
	restFrames    = 60  // the camera's own metering needs this long to recover from a trial
	recheckFrames = 300 // after this long, test again whether a lowered exposure still helps

	glareShare = 0.01 // of the frame, clipped to white
	clearGain  = 1.3  // in detail, before a darker level beats the camera's own
)

// exposureGovernor lowers the exposure while that shows more.
//
// A webcam meters for the room, so a phone's screen in a dim room burns out. But
// a lamp or window burns out too, and darkening for those would blind the camera.
// So when part of the view is clipped, the governor tries each darker level in
// turn, and keeps the one with the most fine contrast, which a readable code
// supplies in plenty. It hands exposure back to the camera when the view changes.
type exposureGovernor struct {
	set func(level int)

	level  int
	frames int  // since the level or the view changed
	view   view // as it was then

	tried view // the last view that darkening did not help
	rest  int  // frames until the next trial may start

	trying     bool
	bestLevel  int
	bestDetail float64
}

func (g *exposureGovernor) observe(frame *image.Gray) {
	g.frames++
	g.rest = max(0, g.rest-1)
	if g.frames < settleFrames {
		return
	}
	now := measure(frame)
	switch {
	case g.trying:
		g.judge(now)
	case g.frames == settleFrames:
		g.view = now
	case g.level > 0:
		if now.differs(g.view) || g.frames > recheckFrames {
			g.goTo(0)
		}
	case now.differs(g.view):
		g.view, g.frames = now, settleFrames
	case now.clipped > glareShare && g.frames >= steadyFrames && g.rest == 0 && now.differs(g.tried):
		g.trying, g.view = true, now
		g.bestLevel, g.bestDetail = 0, now.detail*clearGain
		g.goTo(1)
	}
}

// judge scores the level on trial, then tries the next or settles on the best.
func (g *exposureGovernor) judge(now view) {
	if now.detail > g.bestDetail {
		g.bestLevel, g.bestDetail = g.level, now.detail
	}
	if now.clipped > glareShare && g.level < darkestLevel {
		g.goTo(g.level + 1)
		return
	}
	g.trying = false
	if g.bestLevel == 0 {
		g.tried, g.rest = g.view, restFrames
	}
	g.goTo(g.bestLevel)
}

func (g *exposureGovernor) goTo(level int) {
	if level != g.level {
		g.set(level)
	}
	g.level, g.frames = level, 0
}

// view sums up a frame.
type view struct {
	clipped    float64 // the share of pixels at full white
	brightness float64 // the mean, from 0 to 255
	detail     float64 // fine contrast, in squared gray levels
}

// measure takes the root mean square of detail over tiles, so that a dense patch,
// such as a code, outweighs a room full of scattered edges.
func measure(frame *image.Gray) view {
	const (
		tile    = 40
		spacing = 4   // about a module
		white   = 232 // video range ends at 235
		noise   = 16  // smaller steps are the sensor's own
		ample   = 64  // larger ones count no more, or a lamp's edge would gain from darkness
		samples = (tile / spacing) * (tile / spacing / 2)
	)
	var tiles, clipped, brightness int
	var squares float64
	for top := 0; top+tile <= frame.Rect.Dy(); top += tile {
		for left := 0; left+tile < frame.Rect.Dx(); left += tile {
			detail := 0
			for y := top; y < top+tile; y += 2 * spacing {
				row := frame.Pix[y*frame.Stride+left:][:tile+1]
				for x := 0; x < tile; x += spacing {
					brightness += int(row[x])
					if row[x] >= white {
						clipped++
					}
					if step := int(row[x+spacing]) - int(row[x]); step*step > noise*noise {
						detail += min(step*step, ample*ample)
					}
				}
			}
			tiles++
			squares += float64(detail) * float64(detail)
		}
	}
	n := float64(max(tiles, 1))
	return view{float64(clipped) / (n * samples), float64(brightness) / (n * samples), math.Sqrt(squares/n) / samples}
}

// differs reports a change greater than a shaking hand or the next code makes.
func (v view) differs(other view) bool {
	apart := func(a, b, floor float64) bool { return max(a, b) > 1.5*min(a, b)+floor }
	return apart(v.clipped, other.clipped, glareShare) ||
		apart(v.brightness, other.brightness, 4) || apart(v.detail, other.detail, 10)
}
