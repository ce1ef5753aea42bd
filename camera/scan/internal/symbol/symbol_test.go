package symbol

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/common/reedsolomon"
	"github.com/makiuchi-d/gozxing/qrcode/decoder"
	"github.com/makiuchi-d/gozxing/qrcode/encoder"
)

// encode uses gozxing's encoder, which shares no placing or masking code with this package.
func encode(t *testing.T, text string, version, mask int, level decoder.ErrorCorrectionLevel) (*Layout, []int32) {
	t.Helper()
	code, err := encoder.Encoder_encode(text, level, map[gozxing.EncodeHintType]any{
		gozxing.EncodeHintType_QR_VERSION: version, gozxing.EncodeHintType_QR_MASK_PATTERN: mask,
	})
	if err != nil {
		t.Fatal(err)
	}
	l := ForVersion(version)
	grid := make([]int32, l.Stride*l.Stride)
	for y := range l.Size {
		for x := range l.Size {
			grid[l.At(x, y)] = Sure * (2*int32(code.GetMatrix().Get(x, y)) - 1)
		}
	}
	return l, grid
}

func TestEveryVersionLevelAndMask(t *testing.T) {
	var d Decoder
	for i := range 4 * MaxVersion {
		level, _ := decoder.ErrorCorrectionLevel_ForBits(uint(i % 4))
		l, grid := encode(t, "PQ1:31415", 1+i/4, i/3%8, level)
		if text, ok := d.Decode(l, grid); !ok || text != "PQ1:31415" {
			t.Errorf("version %d, level %v: %q", l.Version, level, text)
		}
		for _, m := range l.Fixed {
			if m.Dark != (grid[m.At] > 0) {
				t.Fatalf("version %d: the fixed module at %d is wrong", l.Version, m.At)
			}
		}
	}
}

func TestDoubtfulCodewordsCostHalf(t *testing.T) {
	for strength, readable := range map[int32]bool{Sure: false, Sure / 8: true} {
		l, grid := encode(t, "one block, 26 check bytes", 5, 0, decoder.ErrorCorrectionLevel_L)
		for i := range 16 {
			at := l.data[8*5*i]
			grid[at] = -grid[at] / Sure * strength
		}
		if _, ok := new(Decoder).Decode(l, grid); ok != readable {
			t.Errorf("16 errors of strength %d: read = %v", strength, ok)
		}
	}
}

func TestRepair(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	reference := reedsolomon.NewReedSolomonEncoder(reedsolomon.GenericGF_QR_CODE_FIELD_256)
	for range 3000 {
		checks := 16 + random.IntN(maxChecks-15)
		words := make([]int, checks+1+random.IntN(2*checks))
		for i := range len(words) - checks {
			words[i] = random.IntN(256)
		}
		if err := reference.Encode(words, checks); err != nil {
			t.Fatal(err)
		}
		var want []byte
		for _, word := range words {
			want = append(want, byte(word))
		}
		erasures, errors := random.IntN(checks*3/5), 1+random.IntN(checks*3/4)
		block, places := slices.Clone(want), random.Perm(len(words))
		for i, at := range places[:min(len(places), erasures+errors)] {
			if i >= erasures || i%4 > 0 { // some erased codewords were right
				block[at] ^= byte(1 + random.IntN(255))
			}
		}
		syndromes, _ := findSyndromes(block, checks)
		repairable := risk(len(block)-erasures, checks-erasures, errors) <= maxRisk
		ok := repair(block, syndromes[:checks], places[:erasures])
		if ok != repairable || ok && !slices.Equal(block, want) {
			t.Fatalf("%d checks, %d erasures, %d errors: repaired = %v", checks, erasures, errors, ok)
		}
	}
}

// The standard keeps some of a small code's check bytes against misreading. So must the limit on risk.
func TestSmallBlocksKeepAMargin(t *testing.T) {
	type blockLimit struct{ length, checks, errors int }
	for _, c := range []blockLimit{{26, 7, 2}, {26, 10, 4}, {44, 10, 4}, {70, 15, 7}, {100, 20, 10}} {
		if risk(c.length, c.checks, c.errors) > maxRisk || risk(c.length, c.checks, c.errors+1) <= maxRisk {
			t.Errorf("%+v: that is not the most errors accepted", c)
		}
	}
}

// FuzzParse gives the parser what a hostile but well-formed code could hold.
func FuzzParse(f *testing.F) {
	f.Add([]byte{0x40, 0x26, 0x86, 0x90}, uint8(0))
	f.Add([]byte{0x71, 0xa4, 0x01, 0x41, 0x00}, uint8(3))
	f.Add([]byte{0xd1, 0x01, 0x03, 0xc1, 0x00}, uint8(9))
	f.Fuzz(func(t *testing.T, message []byte, version uint8) {
		d := Decoder{layout: ForVersion(1 + int(version)%MaxVersion), message: message}
		d.format.level = decoder.ErrorCorrectionLevel_L
		if text, ok := d.parse(); ok == (text == "") {
			t.Errorf("text %q, ok %v", text, ok)
		}
	})
}
