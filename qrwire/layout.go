package qrwire

import (
	"image"

	"rsc.io/qr/coding"
)

const (
	// quietZone is the light band, in modules, round a wall and between its codes.
	quietZone = 4
	// smallestVersion holds any hear, and a symbol of the longest blob.
	smallestVersion, largestVersion = 11, 21
	// finestAcross is the most modules across any wall.
	finestAcross = 960
)

// Room is the space that a front end has for codes.
type Room struct {
	// Width and Height are in pixels, or in a terminal's half cells.
	Width, Height int
	// Finest is the fewest of those that the best camera can make out as a module.
	Finest int
}

// Layout is a grid of codes of one version.
type Layout struct {
	Columns, Rows int
	Version       int
	Scale         int // pixels a module
}

// Modules returns the grid's size, with its quiet zone.
func (l Layout) Modules() image.Point {
	return image.Pt(l.Columns*l.pitch()+quietZone, l.Rows*l.pitch()+quietZone)
}

func (l Layout) pitch() int { return 17 + 4*l.Version + quietZone }
func (l Layout) cells() int { return l.Columns * l.Rows }

// frameBytes is the longest frame that a code of this version holds at level L.
func frameBytes(version int) int {
	v := coding.Version(version)
	bits := 8*v.DataBytes(coding.L) - coding.Alpha(Prefix).Bits(v) - coding.Num("").Bits(v)
	return bits * 3 / 10 * groupBytes / digitsFor[groupBytes]
}

// layOut returns the grid that carries most at a density.
// Its codes hold at least leastBytes. A room that is too small gets one code all the same.
func layOut(room Room, d density, leastBytes int, carries func(frameBytes int) int) Layout {
	least := smallestVersion
	for frameBytes(least) < leastBytes {
		least++
	}
	best, most := Layout{Columns: 1, Rows: 1, Version: least, Scale: 1}, 0
	for scale := d.scale(room); most == 0 && scale > 0; scale-- {
		for version := least; version <= largestVersion; version++ {
			l := Layout{Version: version, Scale: scale}
			l.Columns, l.Rows = (room.Width/scale-quietZone)/l.pitch(), (room.Height/scale-quietZone)/l.pitch()
			// A small room keeps one size of code for all who can read it,
			// since a message's parts of two sizes do not combine.
			if version > max(d.largest, least) && (l.cells() > fewCodes || d.across == poorCamera.across) {
				continue
			}
			if carried := l.cells() * carries(frameBytes(version)); carried > most {
				best, most = l, carried
			}
		}
	}
	return best
}
