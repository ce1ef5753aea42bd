package recordstore

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/storage/transaction"
)

// state is a phone.State in the records under a prefix.
type state struct {
	records Records
	prefix  string
}

func (s state) Get(key string) ([]byte, error) { return s.records.Get(s.prefix + key) }

func (s state) CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error) {
	prefixed := map[string][]byte{}
	for name, value := range writes {
		prefixed[s.prefix+name] = value
	}
	return s.records.CompareAndSwap(s.prefix+key, old, prefixed)
}

func (s state) Load(key string, value any) error {
	_, err := transaction.Get(s, key, value)
	return err
}

func (s state) Save(key string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.put(key, text)
}

func (s state) put(key string, value []byte) error {
	old, err := s.Get(key)
	if err != nil {
		return err
	}
	return swap(s, key, old, map[string][]byte{key: value})
}

// A decision is kept under its number. Its challenge leads to that, and its payload to the last two challenges.
const countKey = "history/count"

func detailKey(number int64) string     { return fmt.Sprintf("history/%d", number) }
func challengeKey(hash [32]byte) string { return fmt.Sprintf("history/challenge/%x", hash) }
func payloadKey(hash [32]byte) string   { return fmt.Sprintf("history/payload/%x", hash) }

func (s state) SaveDecision(challenge, payloadHash [32]byte, detail []byte) error {
	var number, count int64
	if err := errors.Join(s.Load(challengeKey(challenge), &number), s.Load(countKey, &count)); err != nil {
		return err
	}
	if number > 0 {
		return s.put(detailKey(number), detail)
	}
	earlier, err := s.Get(payloadKey(payloadHash))
	if err != nil {
		return err
	}
	next := strconv.AppendInt(nil, count+1, 10)
	return swap(s, detailKey(count+1), nil, map[string][]byte{
		detailKey(count + 1): detail, countKey: next, challengeKey(challenge): next,
		payloadKey(payloadHash): slices.Concat(challenge[:], earlier[:min(len(earlier), len(challenge))]),
	})
}

func (s state) Decision(challenge [32]byte) ([]byte, error) {
	var number int64
	if err := s.Load(challengeKey(challenge), &number); err != nil || number == 0 {
		return nil, err
	}
	return s.Get(detailKey(number))
}

func (s state) LastDecisionOn(payloadHash, except [32]byte) ([]byte, error) {
	latest, err := s.Get(payloadKey(payloadHash))
	for challenge := range slices.Chunk(latest, len(except)) {
		if len(challenge) == len(except) && [32]byte(challenge) != except {
			return s.Decision([32]byte(challenge))
		}
	}
	return nil, err
}

func (s state) Decisions(first, last int64) ([][]byte, error) {
	count, err := s.DecisionCount()
	if err != nil {
		return nil, err
	}
	var keys []string
	for number := max(first, 1); number <= min(last, count); number++ {
		keys = append(keys, s.prefix+detailKey(number))
	}
	return s.records.GetAll(keys)
}

func (s state) DecisionCount() (count int64, err error) {
	err = s.Load(countKey, &count)
	return count, err
}
