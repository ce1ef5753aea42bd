package symbol

import "sync"

// maxChecks is the most check bytes that a block has.
const maxChecks = 30

// maxRisk is the accepted chance that a block of noise passes as repaired.
const maxRisk = 1e-9

// GF(256) by logarithms. The logarithm of 0 points into the zeros that end the
// table of powers, so a product needs no branch.
var powers, logs = func() (powers [1024]byte, logs [256]uint16) {
	value := 1
	for i := range 255 {
		powers[i], powers[i+255], logs[value] = byte(value), byte(value), uint16(i)
		value <<= 1
		if value > 255 {
			value ^= 0x11d
		}
	}
	logs[0] = 511
	return powers, logs
}()

func times(a, b byte) byte { return powers[(logs[a]+logs[b])&1023] }
func over(a, b byte) byte  { return powers[(logs[a]+255-logs[b])&1023] }

// polynomial holds coefficients, lowest power first.
type polynomial [maxChecks + 2]byte

// evaluate returns the value of p at the given power, 0 to 254, of the field's generator.
func evaluate(p []byte, exponent int) (value byte) {
	power := 0
	for _, c := range p {
		value ^= powers[(int(logs[c])+power)&1023]
		power += exponent
		if power >= 255 {
			power -= 255
		}
	}
	return value
}

// timesLinear multiplies p by 1 + root*x.
func (p *polynomial) timesLinear(root byte) {
	for i := len(p) - 1; i > 0; i-- {
		p[i] ^= times(p[i-1], root)
	}
}

// dividers[n][b] is b times the generator polynomial for n check bytes, without
// its leading term, packed so that long division takes one step a byte.
var dividers [maxChecks + 1]struct {
	once sync.Once
	rows [256][4]uint64
}

func divider(checks int) *[256][4]uint64 {
	d := &dividers[checks]
	d.once.Do(func() {
		generator := polynomial{1}
		for i := range checks {
			generator.timesLinear(powers[i])
		}
		for b := 1; b < len(d.rows); b++ {
			if lowest := b & -b; lowest != b { // multiplication distributes over bits
				for i := range d.rows[b] {
					d.rows[b][i] = d.rows[lowest][i] ^ d.rows[b-lowest][i]
				}
				continue
			}
			for i, c := range generator[1 : checks+1] {
				d.rows[b][i/8] |= uint64(times(c, byte(b))) << (i % 8 * 8)
			}
		}
	})
	return &d.rows
}

// findSyndromes measures a block's damage. They are all zero in a clean block.
func findSyndromes(block []byte, checks int) (syndromes polynomial, clean bool) {
	rows, data := divider(checks), len(block)-checks
	var a, b, c, d uint64
	for _, next := range block[:data] {
		row := &rows[next^byte(a)]
		a, b, c, d = (a>>8|b<<56)^row[0], (b>>8|c<<56)^row[1], (c>>8|d<<56)^row[2], d>>8^row[3]
	}
	expected := [4]uint64{a, b, c, d}
	var remainder polynomial
	for i, check := range block[data:] {
		remainder[checks-1-i] = check ^ byte(expected[i/8]>>(i%8*8))
	}
	if remainder == (polynomial{}) {
		return syndromes, true
	}
	for i := range checks {
		syndromes[i] = evaluate(remainder[:checks], i)
	}
	return syndromes, false
}

// repair corrects a block, given the indexes of codewords not to be trusted.
// It leaves the block alone if it fails.
func repair(block, syndromes []byte, erased []int) bool {
	locator := polynomial{1}
	for _, i := range erased {
		locator.timesLinear(powers[len(block)-1-i])
	}
	faults := locateErrors(&locator, syndromes, len(erased))
	if risk(len(block)-len(erased), len(syndromes)-len(erased), faults-len(erased)) > maxRisk {
		return false
	}

	// The locator's roots are the inverses of the faulty places (Chien).
	roots := make([]int, 0, maxChecks)
	for power := range block {
		if evaluate(locator[:faults+1], (255-power)%255) == 0 {
			roots = append(roots, power)
		}
	}
	if len(roots) != faults {
		return false
	}

	// Each fault's value (Forney).
	var evaluator, derivative polynomial
	for i := range faults {
		for j := range i + 1 {
			evaluator[i] ^= times(locator[j], syndromes[i-j])
		}
		if i%2 == 0 {
			derivative[i] = locator[i+1]
		}
	}
	for _, power := range roots {
		inverse := (255 - power) % 255
		value := over(evaluate(evaluator[:faults], inverse), evaluate(derivative[:faults], inverse))
		block[len(block)-1-power] ^= times(value, powers[power])
	}
	return true
}

// locateErrors extends the erasures' locator to the shortest one that explains
// the syndromes (Berlekamp and Massey), and returns its number of faults.
func locateErrors(locator *polynomial, syndromes []byte, erasures int) int {
	previous, previousMiss, previousFaults := *locator, byte(1), erasures
	faults, shift := erasures, 1
	for step := erasures; step < len(syndromes); step, shift = step+1, shift+1 {
		var miss byte
		for i := range min(faults, step) + 1 {
			miss ^= times(locator[i], syndromes[step-i])
		}
		if miss == 0 {
			continue
		}
		before, scale := *locator, over(miss, previousMiss)
		for i := range min(previousFaults+1, len(locator)-shift) {
			locator[i+shift] ^= times(previous[i], scale)
		}
		if 2*faults <= step+erasures {
			previous, previousMiss, previousFaults = before, miss, faults
			faults, shift = step+1+erasures-faults, 0
		}
	}
	return faults
}

// risk is the chance that random bytes lie this few errors from some codeword.
func risk(length, checks, errors int) float64 {
	if 2*errors > checks {
		return 1
	}
	chance := 1.0
	for i := range errors {
		chance *= float64(length-i) / float64(i+1)
	}
	for range checks - errors {
		chance /= 256
	}
	return chance
}
