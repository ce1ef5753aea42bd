package gitobject

import (
	"compress/zlib"
	"encoding/binary"
	"hash"
	"io"
)

// PackWriter writes a pack of whole objects, with no deltas.
type PackWriter struct {
	out        io.Writer
	sum        hash.Hash
	compressor *zlib.Writer
}

// NewPackWriter begins a pack that will hold count objects.
func NewPackWriter(out io.Writer, format Format, count int) (*PackWriter, error) {
	const signatureAndVersion = "PACK\x00\x00\x00\x02"
	p := &PackWriter{sum: format.newHash()}
	p.out = io.MultiWriter(out, p.sum)
	p.compressor, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only for a bad level
	_, err := p.out.Write(binary.BigEndian.AppendUint32([]byte(signatureAndVersion), uint32(count)))
	return p, err
}

// Add writes one object.
func (p *PackWriter) Add(kind Kind, size int64, data io.Reader) error {
	// The first byte has the type and four bits of the size. The rest of that follows as a varint.
	head := []byte{packTypes[kind]<<4 | byte(size&15)}
	if size > 15 {
		head[0] |= 0x80
		head = binary.AppendUvarint(head, uint64(size>>4))
	}
	if _, err := p.out.Write(head); err != nil {
		return err
	}
	p.compressor.Reset(p.out)
	if _, err := io.Copy(p.compressor, data); err != nil {
		return err
	}
	return p.compressor.Close()
}

// Close writes the pack's checksum.
func (p *PackWriter) Close() error {
	_, err := p.out.Write(p.sum.Sum(nil))
	return err
}
