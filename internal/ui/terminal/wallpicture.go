package terminal

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"slices"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

// wallPNG draws a wall at one bit a pixel, which is many times quicker to write and to read than gray.
// image/png packs such pixels one call at a time, which at 30 walls a second takes nearly half of a core.
func wallPNG(wall *qrwire.Wall) []byte {
	const bitsPerPixel, paletted = 1, 3
	modules := wall.Picture()
	size, white := modules.Rect.Max.Mul(wall.Scale), modules.Pix[0]
	header := binary.BigEndian.AppendUint32(nil, uint32(size.X))
	header = append(binary.BigEndian.AppendUint32(header, uint32(size.Y)), bitsPerPixel, paletted, 0, 0, 0)
	return slices.Concat(
		[]byte("\x89PNG\r\n\x1a\n"),
		pngChunk("IHDR", header),
		pngChunk("PLTE", []byte{0, 0, 0, white, white, white}),
		pngChunk("IDAT", pngRows(modules, wall.Scale)),
		pngChunk("IEND", nil),
	)
}

// pngRows enlarges the modules, and compresses them.
func pngRows(modules *image.Gray, scale int) []byte {
	var rows bytes.Buffer
	compressor, _ := zlib.NewWriterLevel(&rows, zlib.BestSpeed) // fails only on a wrong level
	// A row's first byte names its filter, which is none.
	row := make([]byte, 1+(modules.Rect.Dx()*scale+7)/8)
	for grays := range slices.Chunk(modules.Pix, modules.Stride) {
		clear(row)
		bit := uint(8)
		for _, gray := range grays {
			for range scale {
				row[bit/8] |= min(gray, 1) << (7 - bit%8)
				bit++
			}
		}
		for range scale {
			_, _ = compressor.Write(row) // a buffer takes everything
		}
	}
	_ = compressor.Close()
	return rows.Bytes()
}

func pngChunk(kind string, data []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(kind), data)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}
