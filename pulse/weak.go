package pulse

import (
	"bytes"
	"encoding/hex"
	"errors"
	"slices"
)

// ErrWeakKey means that a public key proves nothing about who signed.
var ErrWeakKey = errors.New("that is no usable public key: anyone could sign for it, or it is not in canonical form")

// smallOrder holds the y of each of the curve's eight points of small order. Three stand for two points each.
var smallOrder = []string{
	"0000000000000000000000000000000000000000000000000000000000000000",
	"0100000000000000000000000000000000000000000000000000000000000000",
	"ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
	"26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
	"c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
}

// Check returns [ErrWeakKey] for a point of small order, and for any y that is not below 2^255-19.
func (k PublicKey) Check() error {
	y := k
	y[31] &= 0x7f // the top bit is the sign of x
	unreduced := y[0] >= 0xed && y[31] == 0x7f && bytes.Count(y[1:31], []byte{0xff}) == 30
	if unreduced || slices.Contains(smallOrder, hex.EncodeToString(y[:])) {
		return ErrWeakKey
	}
	return nil
}
