package qrwire

import (
	"crypto/sha256"
	"slices"
)

const (
	digestSize    = 3
	wholeOverhead = 1 + digestSize                  // need, checksum
	partOverhead  = 1 + 1 + digestSize + digestSize // need, index, id, checksum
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
	index int
	id    digest
	data  []byte
}

func (p packet) text() string {
	header := []byte{byte(p.need)}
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
	if len(frame) < 2 {
		return packet{}, false
	}
	need, partSize := int(frame[0]), len(frame)+digestSize-partOverhead
	switch {
	case need == 1:
		return packet{need: 1, data: frame[1:]}, true
	case need == 0, need > maxNeed, partSize < 1, need*(partSize-1) > MaxMessage:
		return packet{}, false
	}
	return packet{need: need, index: int(frame[1]), id: digest(frame[2:]), data: frame[2+digestSize:]}, true
}
