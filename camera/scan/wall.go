package scan

import "slices"

// This file reads a wall of codes outwards from the first that is found. Neighbours are usually
// alike, so a code tells where their finders are, even those too blurred for a sweep.

// Bounds on the modules from a finder's centre to that of the next code's.
const (
	nearestNeighbour  = 8
	farthestNeighbour = 40
)

// sides lists, for each side of a code, a finder on it and the neighbour's that faces it.
var sides = [...]struct{ turn, own, facing int }{
	{0, topRight, topLeft}, {1, bottomLeft, topLeft}, {2, topLeft, topRight}, {3, topLeft, bottomLeft},
}

// spread reads the neighbours of every code, and then theirs.
func (s *Scanner) spread() {
	for s.patience > 0 {
		next := slices.IndexFunc(s.codes, func(c code) bool { return c.intact && !c.surrounded })
		if next < 0 {
			return
		}
		s.codes[next].surrounded = true
		s.readNeighbours(s.codes[next])
	}
}

func (s *Scanner) readNeighbours(c code) {
	for _, side := range sides {
		own := c.finders[side.own]
		own.axes = own.turned(side.turn)
		s.searcher.walk(own, nearestNeighbour, farthestNeighbour, narrowFan, func(at point) bool {
			if s.searcher.inReadCode(at) {
				return false
			}
			guess := c.finders[side.own]
			guess.centre = at
			facing, ok := s.reader.confirmFinder(&s.frame, guess)
			if ok {
				s.readNear(c.movedTo(side.facing, facing.centre), true)
			}
			return !ok
		})
	}
}

// movedTo returns the finders of a code like c, in the same plane, that has one corner at a place.
func (c *code) movedTo(corner int, place point) corners {
	toModules, toPixels := c.outline.homographies(c.version)
	shift, moved := toModules.at(place).minus(centreOf(corner, c.version)), c.corners
	for i := range moved.finders {
		moved.finders[i].axes = toPixels.axesAt(centreOf(i, c.version).plus(shift))
	}
	return moved
}
