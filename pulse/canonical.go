package pulse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Canonical returns the one text of value: keys sorted, no white space,
// printable ASCII strings and safe whole numbers. Anything else is an error.
func Canonical(value any) ([]byte, error) {
	text := sorted(value)
	return text, checkTokens(text)
}

// HashOf hashes an object's canonical text, signature included. Only for an
// object that passes [Verify] does the result mean anything.
func HashOf(value any) Hash { return Sum(sorted(value)) }

// Parse reads wire text. White space and the order of members are free; a
// duplicate, missing, extra or wrong-case member is not.
func Parse[T Object](wire []byte) (T, error) {
	var object, none T
	if len(wire) > MaxWireBytes {
		return none, fmt.Errorf("%d bytes is over the limit of %d", len(wire), MaxWireBytes)
	}
	if err := checkTokens(wire); err != nil {
		return none, err
	}
	if err := json.Unmarshal(wire, &object, json.RejectUnknownMembers(true)); err != nil {
		return none, err
	}
	// Unmarshal leaves a missing or null member at its zero value, which shows
	// when the object is written again.
	given := jsontext.Value(wire).Clone()
	if given.Canonicalize() != nil || !bytes.Equal(given, sorted(object)) ||
		object.envelope().Signature == (Signature{}) {
		return none, errors.New("a member is missing or null")
	}
	if err := checkGrammar(object); err != nil {
		return none, err
	}
	return object, nil
}

// sorted is RFC 8785, which within our grammar is the canonical form. It
// returns nil for a value that JSON cannot hold, and checkTokens refuses nil.
func sorted(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil || (*jsontext.Value)(&text).Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return nil
	}
	return text
}

func checkTokens(text []byte) error {
	if len(text) == 0 {
		return errors.New("not JSON text")
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case decoder.StackDepth() > MaxNesting:
			return fmt.Errorf("nested deeper than %d levels", MaxNesting)
		case token.Kind() == '"' && strings.ContainsFunc(token.String(), unprintable):
			return fmt.Errorf("%q: text must be printable ASCII", decoder.StackPointer())
		case token.Kind() == '0':
			if _, err := strconv.ParseUint(token.String(), 10, 53); err != nil {
				return fmt.Errorf("%q: a number must be plain digits, from 0 to 2^53-1", decoder.StackPointer())
			}
		}
	}
}

func unprintable(r rune) bool { return r < 0x20 || r > 0x7e }
