package qrwire

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pulse-qr/pulse-qr/qrwire/internal/fountain"
)

// MaxBulk is the longest blob, in bytes.
const MaxBulk = 4 << 20

// bulkPadding blurs the length that every frame states.
var bulkPadding = Padding{Step: 2 << 10, Limit: MaxBulk}

// ErrTooLong is a blob of over MaxBulk bytes.
var ErrTooLong = errors.New("too much for the link to carry")

const (
	// markBulk starts a bulk frame, where any other has the number of frames needed.
	markBulk = 0
	// The header is markBulk, the body's length in 3 bytes, the first symbol's index in 2, and the count in 1.
	bulkHeader   = 7
	bulkTag      = 12
	bulkOverhead = bulkHeader + bulkTag + digestSize
	maxCount     = 255

	// maxEarly is how many frames are kept for a key that has not yet come: a few walls.
	maxEarly = 256
)

// BulkKey encrypts and authenticates the frames of one blob. The receiver must learn it in secret.
type BulkKey [32]byte

func (k BulkKey) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(k[:]) // these fail only on a wrong size
	sealer, _ := cipher.NewGCMWithTagSize(block, bulkTag)
	return sealer
}

// nonceOf is safe because a key has one blob, so that one header always goes with the same symbols.
func nonceOf(header []byte) []byte { return slices.Concat(header, make([]byte, 12-bulkHeader)) }

// Bulk is a blob on its way to a phone. It remembers how far it has been shown, so a new [WallSender]
// for the same Bulk goes on with frames that the receiver has not seen.
type Bulk struct {
	key     BulkKey
	sealer  cipher.AEAD
	length  int // of the body
	encoder *fountain.Encoder
	sent    int // symbols
}

// NewBulk compresses and pads a blob of up to MaxBulk bytes, and draws a key for it. It may take 200 ms.
func NewBulk(blob []byte, random io.Reader) (*Bulk, error) {
	if len(blob) > MaxBulk {
		return nil, fmt.Errorf("%w: it is %d bytes, and the limit is 4 MiB; send less at a time", ErrTooLong, len(blob))
	}
	var key BulkKey
	if _, err := io.ReadFull(random, key[:]); err != nil {
		return nil, err
	}
	bulk := &Bulk{key: key, sealer: key.cipher()}
	bulk.setBody(bulkPadding.Pad(blob))
	return bulk, nil
}

func (b *Bulk) setBody(body []byte) { b.length, b.encoder = len(body), fountain.NewEncoder(body) }

// Key returns what the receiver must give to [Receiver.Expect].
func (b *Bulk) Key() BulkKey { return b.key }

// fit returns how many symbols a frame of so many bytes holds.
func (b *Bulk) fit(frameBytes int) int {
	size, _ := fountain.Shape(b.length)
	return min(max(frameBytes-bulkOverhead, 0)/size, maxCount)
}

// next returns the text of a frame with the next count symbols.
func (b *Bulk) next(count int) string {
	// Each lap starts elsewhere, so that a camera which misses the same codes of each cycle misses other symbols.
	const lapShift = 7919
	first := uint16(b.sent + b.sent/fountain.Symbols*lapShift)
	b.sent += count

	header := binary.BigEndian.AppendUint32(nil, markBulk<<24|uint32(b.length))
	header = append(binary.BigEndian.AppendUint16(header, first), byte(count))
	var symbols []byte
	for i := range uint16(count) {
		symbols = b.encoder.Append(symbols, first+i)
	}
	return textOf(b.sealer.Seal(header, nonceOf(header), symbols, nil))
}

// Transfer is how much of a blob is in.
type Transfer struct {
	// Have of Need bytes are in, as compressed and padded. Both are zero before the first frame, and equal at the end.
	Have, Need int
	// Done says that Blob is whole. Blob must not be changed.
	Done bool
	Blob []byte
}

// bulkReceiver collects the blob of one key.
type bulkReceiver struct {
	Transfer
	key     BulkKey
	opener  cipher.AEAD // nil while no blob is expected
	decoder *fountain.Decoder
	early   [][]byte // the latest frames that the key did not open
}

// Expect starts collecting the blob that has this key, and drops any other. Calling it again with the same key
// changes nothing. The last few frames before the call count too. The zero key only drops.
func (r *Receiver) Expect(key BulkKey) {
	if key == r.bulk.key {
		return
	}
	early := r.bulk.early
	r.bulk = bulkReceiver{key: key}
	if key != (BulkKey{}) {
		r.bulk.opener = key.cipher()
	}
	for _, frame := range early {
		_ = r.bulk.add(frame) // a sender that is at fault will be again
	}
}

// Transfer returns the state of the blob that is expected.
func (r *Receiver) Transfer() Transfer { return r.bulk.Transfer }

func isBulk(frame []byte) bool { return len(frame) > bulkHeader+bulkTag && frame[0] == markBulk }

// add takes a bulk frame. One that is forged cannot be told from another blob's, and is no error.
func (r *bulkReceiver) add(frame []byte) error {
	symbols, ours := r.open(frame)
	if !ours {
		r.early = append(r.early[max(len(r.early)+1-maxEarly, 0):], frame)
		return nil
	}
	if r.Done {
		return nil
	}
	length, first := int(binary.BigEndian.Uint32(frame)), binary.BigEndian.Uint16(frame[4:])
	size, _ := fountain.Shape(length)
	if length == 0 || length > MaxBulk+1 || len(symbols) != size*int(frame[6]) || r.Need != 0 && r.Need != length {
		return ErrDamaged
	}
	if r.decoder == nil {
		r.decoder, r.Need = fountain.NewDecoder(length), length
	}
	for symbol := range slices.Chunk(symbols, size) {
		r.decoder.Add(first, symbol)
		first++
	}
	have, _ := r.decoder.Progress()
	r.Have = min(have*size, length)
	if r.Have < r.Need {
		return nil
	}

	r.Blob, r.Done = bulkPadding.Unpad(r.decoder.Data())
	r.decoder = nil
	if !r.Done {
		r.Transfer = Transfer{}
		return ErrDamaged
	}
	return nil
}

func (r *bulkReceiver) open(frame []byte) (symbols []byte, ok bool) {
	if r.opener == nil {
		return nil, false
	}
	symbols, err := r.opener.Open(nil, nonceOf(frame[:bulkHeader]), frame[bulkHeader:], nil)
	return symbols, err == nil
}
