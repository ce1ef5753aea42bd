package fountain

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

func noise(length int) []byte {
	data := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// receive hands over symbols from start on, and loses a share of them.
func receive(e *Encoder, length int, start uint16, loss float64) (d *Decoder, taken int) {
	d, random := NewDecoder(length), rand.New(rand.NewPCG(uint64(start), 1))
	for index := start; ; index++ {
		if have, need := d.Progress(); have == need {
			return d, taken
		}
		if random.Float64() >= loss {
			d.Add(index, e.Append(nil, index))
			d.Add(index, e.Append(nil, index))
			taken++
		}
	}
}

func TestAnyDistinctSymbolsGiveTheDataBack(t *testing.T) {
	for _, length := range []int{1, 16, 17, 1000, 16 << 10, 16<<10 + 1, 300_001} {
		data := noise(length)
		encoder := NewEncoder(data)
		for _, start := range []uint16{0, 5, 40_000, Symbols - 3} {
			for _, loss := range []float64{0, 0.7} {
				d, taken := receive(encoder, length, start, loss)
				if _, need := Shape(length); taken != need || !bytes.Equal(d.Data(), data) {
					t.Errorf("%d bytes from symbol %d, losing %v: wrong after %d symbols", length, start, loss, taken)
				}
			}
		}
	}
}

func TestSymbolsAreLagrangesValues(t *testing.T) {
	const need = 5
	f, data := theField(), noise(need*smallestSymbol)
	encoder := NewEncoder(data)
	for _, x := range []uint16{need, 77, smallestBlock, 54321} {
		var want uint16
		for r := range uint16(need) {
			term := uint16(data[r*smallestSymbol])<<8 | uint16(data[r*smallestSymbol+1])
			for other := range uint16(need) {
				if other != r {
					term = f.times(f.times(term, f.log[x^other]), order-f.log[r^other])
				}
			}
			want ^= term
		}
		if got := encoder.Append(nil, x); uint16(got[0])<<8|uint16(got[1]) != want {
			t.Errorf("symbol %d starts %x, not %04x", x, got[:2], want)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, length := range []int{25 << 10, 1 << 20, 4 << 20} {
		d, _ := receive(NewEncoder(noise(length)), length, 10_000, 0.3)
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			for b.Loop() {
				d.distances = nil
				d.Data()
			}
		})
	}
}
