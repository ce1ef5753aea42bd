package recordstore_test

import (
	"bytes"
	"fmt"
	"maps"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/phone/recordstore"
)

type records map[string][]byte

func (r records) Get(key string) ([]byte, error) { return r[key], nil }

func (r records) GetAll(keys []string) (values [][]byte, _ error) {
	for _, key := range keys {
		values = append(values, r[key])
	}
	return values, nil
}

func (r records) CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error) {
	same := bytes.Equal(r[key], old)
	if same {
		maps.Copy(r, writes)
	}
	return same, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOnlyTheSecretOpensTheSeedAndSettingAsideStartsEmpty(t *testing.T) {
	stored, seed := records{}, []byte("a seed of thirty-two plain bytes")
	fill := func(state phone.State) error { return state.Save("counter", 7) }
	secret := must(must(recordstore.Open(stored)).Create("", seed, fill))
	store := must(recordstore.Open(stored))
	if _, err := store.Seed("another"); err == nil || !bytes.Equal(must(store.Seed(secret)), seed) {
		t.Fatal("the seed does not depend on the secret")
	}
	if bytes.Contains(stored["root"], []byte(secret)) {
		t.Fatal("the secret is stored")
	}
	if err := store.SetAside(); err != nil || store.State() != nil {
		t.Fatal("there is still a state", err)
	}
	must(store.Create("", seed, func(phone.State) error { return nil }))
	if must(store.State().Get("counter")) != nil || string(stored["1/counter"]) != "7" {
		t.Fatal("the old state was not set aside")
	}
	if _, err := recordstore.Open(records{"root": []byte(`{"version":2}`)}); err == nil {
		t.Fatal("a newer format was opened")
	}
}

func TestDecisionsKeepTheirOrderWhenOneIsReplaced(t *testing.T) {
	store := must(recordstore.Open(records{}))
	must(store.Create("", nil, func(phone.State) error { return nil }))
	log, payload := store.State(), [32]byte{9}
	for i, challenge := range []byte{1, 2, 3, 2} {
		if err := log.SaveDecision([32]byte{challenge}, payload, fmt.Append(nil, i)); err != nil {
			t.Fatal(err)
		}
	}
	got := fmt.Sprintf("%s %s %s %q", must(log.Decisions(0, 9)), must(log.LastDecisionOn(payload, [32]byte{3})),
		must(log.LastDecisionOn(payload, [32]byte{4})), must(log.LastDecisionOn([32]byte{8}, [32]byte{})))
	if got != `[0 3 2] 3 2 ""` {
		t.Fatal(got)
	}
}
