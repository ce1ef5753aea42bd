package qrwire

import (
	"crypto/sha256"
	"slices"
)

const (
	digestSize    = 3
	wholeOverhead = 2 + digestSize              // need, look, checksum
	partOverhead  = 3 + digestSize + digestSize // need, look, index, id, checksum
)

// digest is both a frame's checksum and a message's id.
type digest [digestSize]byte

func digestOf(data []byte) digest {
	sum := sha256.Sum256(data)
	return digest(sum[:digestSize])
}

// packet is what one frame says: a whole message if need is 1, else one part.
type packet struct {
	need  int
	look  Look
	index int
	id    digest
	data  []byte
}

func (p packet) text() string {
	header := []byte{byte(p.need), byte(p.look)}
	if p.need > 1 {
		header = append(append(header, byte(p.index)), p.id[:]...)
	}
	return textOf(slices.Concat(header, p.data))
}

// textOf adds the checksum to a frame, and spells it.
func textOf(frame []byte) string {
	checksum := digestOf(frame)
	return encodeText(append(frame, checksum[:]...))
}

// frameOf undoes textOf, given the digits. It returns nil for a damaged frame.
func frameOf(digits string) []byte {
	frame, ok := decodeDigits(digits)
	end := len(frame) - digestSize
	if !ok || end < 0 || digestOf(frame[:end]) != digest(frame[end:]) {
		return nil
	}
	return frame[:end:end]
}

func parsePacket(frame []byte) (packet, bool) {
	if len(frame) < 3 {
		return packet{}, false
	}
	need, look, partSize := int(frame[0]), Look(frame[1]), len(frame)+digestSize-partOverhead
	switch {
	case need == 1:
		return packet{need: 1, look: look, data: frame[2:]}, true
	case need == 0, need > maxNeed, partSize < 1, need*(partSize-1) > MaxMessage:
		return packet{}, false
	}
	return packet{need: need, look: look, index: int(frame[2]), id: digest(frame[3:]), data: frame[3+digestSize:]}, true
}
