package darkroom

import (
	"image"
	"slices"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode/decoder"
	"github.com/makiuchi-d/gozxing/qrcode/encoder"
)

// layout is how codes are set out on a sheet.
type layout struct {
	columns, rows int
	version       int
	gap           int // modules between codes, and around them
	level         decoder.ErrorCorrectionLevel
	content       content
}

// content is a kind of text, and the bits that each of its characters takes.
type content struct {
	prefix, alphabet string
	bits             float64
}

var contents = []content{
	{"", "0123456789", 10.0 / 3},
	{"ID:", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ$%*+-./:", 5.5},
	{"https://", "abcdefghijklmnopqrstuvwxyz0123456789/-_", 8},
	{"", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 8},
}

func randomLayout(random dice, columns, rows, version int) layout {
	level := oneOf(random, decoder.ErrorCorrectionLevel_L, decoder.ErrorCorrectionLevel_L,
		decoder.ErrorCorrectionLevel_M, decoder.ErrorCorrectionLevel_M, decoder.ErrorCorrectionLevel_Q)
	return layout{columns, rows, version, oneOf(random, 2, 4, 4, 6, 8), level, oneOf(random, contents...)}
}

func (l layout) side() int { return 17 + 4*l.version }

func (l layout) size() image.Point {
	return image.Pt(l.columns, l.rows).Mul(l.side() + l.gap).Add(image.Pt(l.gap, l.gap))
}

func (l layout) origin(code int) image.Point {
	return image.Pt(code%l.columns, code/l.columns).Mul(l.side() + l.gap).Add(image.Pt(l.gap, l.gap))
}

// sheet is a picture with one pixel a module, 1 for paper and 0 for ink.
type sheet struct {
	picture *image.Gray
	texts   []string
}

func (l layout) print(random dice) sheet {
	s := sheet{picture: image.NewGray(image.Rectangle{Max: l.size()})}
	for i := range s.picture.Pix {
		s.picture.Pix[i] = 1
	}
	for i := range l.columns * l.rows {
		text := l.text(random)
		code, err := encoder.Encoder_encode(text, l.level, map[gozxing.EncodeHintType]any{
			gozxing.EncodeHintType_QR_VERSION: l.version, gozxing.EncodeHintType_QR_MASK_PATTERN: random.IntN(8),
		})
		if err != nil {
			panic(err)
		}
		at := l.origin(i)
		for y, row := range code.GetMatrix().GetArray() {
			for x, dark := range row {
				s.picture.Pix[s.picture.PixOffset(at.X+x, at.Y+y)] = byte(1 - dark)
			}
		}
		s.texts = append(s.texts, text)
	}
	return s
}

// text fills most of a code.
func (l layout) text(random dice) string {
	table := decoder.VERSIONS[l.version-1]
	room := table.GetTotalCodewords() - table.GetECBlocksForLevel(l.level).GetTotalECCodewords() - 4
	text := []byte(l.content.prefix)
	for length := int(random.between(0.8, 1) * float64(8*room) / l.content.bits); len(text) < length; {
		text = append(text, l.content.alphabet[random.IntN(len(l.content.alphabet))])
	}
	return string(text)
}

// tear joins the rows of one sheet above a line to those of another below it.
// A code on the line has no text.
func (l layout) tear(upper, lower sheet, line int) sheet {
	picture, cut := *upper.picture, line*upper.picture.Stride
	picture.Pix = slices.Concat(upper.picture.Pix[:cut], lower.picture.Pix[cut:])
	torn := sheet{picture: &picture}
	for i := range upper.texts {
		switch top := l.origin(i).Y; {
		case top >= line:
			torn.texts = append(torn.texts, lower.texts[i])
		case top+l.side() <= line:
			torn.texts = append(torn.texts, upper.texts[i])
		}
	}
	return torn
}
