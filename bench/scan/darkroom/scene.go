// Package darkroom makes pictures of QR codes for the scanner's benchmark.
//
// It shares no step with the simulated camera in internal/sim/optics, so that the scanner is not
// fitted to one generator. It works in gray levels, as a picture editor does: a sheet is pinned by
// its four corners over a backdrop, softened, sharpened, grained and saved as a JPEG.
package darkroom

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
)

// Scene is a sheet of codes before a camera. Each [Scene.Shoot] prints new codes on it.
type Scene struct {
	random   dice
	backdrop *image.Gray
	layout   layout
	corners  [4]complex128 // of the sheet, in the frame
	drift    complex128    // pixels a frame
	finish   finish
	last     sheet
}

type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// Single is one code of version 2 to 20, at any angle, in a frame of one of several sizes.
func Single(seed uint64) *Scene {
	random := dice{rand.New(rand.NewPCG(seed, 1))}
	size := oneOf(random, image.Pt(640, 480), image.Pt(800, 600), image.Pt(1280, 720), image.Pt(1280, 720),
		image.Pt(720, 1280), image.Pt(1920, 1080))
	l := randomLayout(random, 1, 1, 2+random.IntN(19))
	roomiest := 0.68 * float64(min(size.X, size.Y)) / float64(l.size().X)
	pitch := min(2*math.Pow(5, random.Float64()), roomiest)
	turn := oneOf(random, random.between(-0.25, 0.25), random.between(-math.Pi, math.Pi))
	return newScene(random, size, l, randomFinish(random, pitch, 0.55), pose{pitch, turn, 0.07})
}

// Wall is 2 to 28 codes in rows and columns, which fill a 1080p frame at 2.4 to 6 pixels a module.
func Wall(seed uint64) *Scene {
	random := dice{rand.New(rand.NewPCG(seed, 2))}
	grid := oneOf(random, image.Pt(2, 1), image.Pt(2, 2), image.Pt(3, 2), image.Pt(4, 2), image.Pt(3, 3),
		image.Pt(4, 3), image.Pt(5, 3), image.Pt(6, 3), image.Pt(6, 4), image.Pt(7, 4))
	room := min(1660/float64(grid.X), 900/float64(grid.Y))
	modules := room / oneOf(random, random.between(2.4, 3.6), random.between(2.4, 6))
	l := randomLayout(random, grid.X, grid.Y, min(int(modules-23)/4, 40))
	pitch := min(1660/float64(l.size().X), 900/float64(l.size().Y))
	held := pose{pitch, random.between(-0.04, 0.04), 0.025}
	return newScene(random, image.Pt(1920, 1080), l, randomFinish(random, pitch, 0.36), held)
}

// pose is how the sheet is held.
type pose struct {
	pitch  float64 // pixels a module
	turn   float64 // radians
	astray float64 // how far each corner may be from a rectangle's, as a share of the shorter side
}

func newScene(random dice, size image.Point, l layout, f finish, p pose) *Scene {
	s := &Scene{random: random, backdrop: backdrop(random, size), layout: l, finish: f}
	width, height := p.pitch*float64(l.size().X), p.pitch*float64(l.size().Y)
	stray := func() float64 { return min(width, height) * random.between(-p.astray, p.astray) }
	var reachX, reachY float64
	for i, unit := range [4]complex128{-1 - 1i, 1 - 1i, 1 + 1i, -1 + 1i} {
		corner := complex(real(unit)*width/2+stray(), imag(unit)*height/2+stray())
		s.corners[i] = corner * complex(math.Cos(p.turn), math.Sin(p.turn))
		reachX, reachY = max(reachX, math.Abs(real(s.corners[i]))), max(reachY, math.Abs(imag(s.corners[i])))
	}
	place := func(side int, reach float64) float64 {
		return float64(side)/2 + max(float64(side)/2-reach-30, 0)*random.between(-1, 1)
	}
	s.move(complex(place(size.X, reachX), place(size.Y, reachY)))
	return s
}

func (s *Scene) move(by complex128) {
	for i := range s.corners {
		s.corners[i] += by
	}
}

// Shoot returns the next frame and the texts in it.
func (s *Scene) Shoot() (*image.Gray, []string) {
	s.last = s.layout.print(s.random)
	return s.develop(s.last.picture), s.last.texts
}

// ShootTorn returns a frame whose upper part still shows the last one's codes. Error correction
// may still read a code that the tear has crossed, as either of its texts.
func (s *Scene) ShootTorn() (frame *image.Gray, whole, either []string) {
	old := s.last
	s.last = s.layout.print(s.random)
	torn := s.layout.tear(old, s.last, s.random.IntN(s.layout.size().Y))
	return s.develop(torn.picture), torn.texts, slices.Concat(old.texts, s.last.texts)
}

func (s *Scene) develop(picture *image.Gray) *image.Gray {
	frame := image.NewGray(s.backdrop.Rect)
	copy(frame.Pix, s.backdrop.Pix)
	pin(frame, picture, s.corners, s.finish.ink, s.finish.paper)
	s.drift = s.drift/2 + complex(s.random.between(-3, 3), s.random.between(-3, 3))
	s.move(s.drift)
	return s.finish.apply(frame, s.random)
}
