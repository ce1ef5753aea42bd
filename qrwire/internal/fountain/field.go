package fountain

import "sync"

const (
	polynomial = 0x1002D
	// order is how many elements are not zero, and so the modulus of logarithms.
	order = Symbols - 1
)

// field is GF(65536), with each element written in a Cantor basis. There the polynomial that vanishes
// on the first 2^k elements has the value x>>k at x, which spares the transforms any table of their own.
type field struct {
	log [Symbols]uint16
	exp [2 * Symbols]uint16 // twice round, so that a sum of two logarithms needs no reduction
}

var theField = sync.OnceValue(func() *field {
	plain := new(field)
	for power, element := 0, 1; power < order; power++ {
		plain.setLog(uint16(element), uint16(power))
		element <<= 1
		if element >= Symbols {
			element ^= polynomial
		}
	}
	cantor := new(field)
	spelt := make([]uint16, Symbols) // each element of cantor, as plain writes it
	basis := uint16(1)
	for bit := 1; bit < Symbols; bit *= 2 {
		if bit > 1 {
			basis = plain.leastRoot(basis)
		}
		for i := range bit {
			spelt[bit+i] = spelt[i] ^ basis
			cantor.setLog(uint16(bit+i), plain.log[spelt[bit+i]])
		}
	}
	return cantor
})

func (f *field) setLog(element, log uint16) {
	f.log[element], f.exp[log], f.exp[int(log)+order] = log, element, element
}

// leastRoot solves x*x + x = sum.
func (f *field) leastRoot(sum uint16) uint16 {
	x := uint16(2)
	for f.times(x, f.log[x])^x != sum {
		x++
	}
	return x
}

// times multiplies x by the element that has the given logarithm.
func (f *field) times(x, log uint16) uint16 {
	if x == 0 {
		return 0
	}
	return f.exp[int(f.log[x])+int(log)]
}

// addTimes adds factor times each of from to the same place in to.
func (f *field) addTimes(to, from []uint16, factor uint16) {
	if factor == 0 {
		return
	}
	log, to := f.log[factor], to[:len(from)]
	const worthTables = 512
	if len(from) < worthTables {
		for i, x := range from {
			to[i] ^= f.times(x, log)
		}
		return
	}
	var low, high [256]uint16 // these fit the nearest cache, as the logarithms do not
	for bit := 1; bit < 256; bit *= 2 {
		lowBit, highBit := f.times(uint16(bit), log), f.times(uint16(bit<<8), log)
		for i := range bit {
			low[bit+i], high[bit+i] = low[i]^lowBit, high[i]^highBit
		}
	}
	for i, x := range from {
		to[i] ^= low[x&255] ^ high[x>>8]
	}
}

func add(to, from []uint16) {
	to = to[:len(from)]
	for i, x := range from {
		to[i] ^= x
	}
}
