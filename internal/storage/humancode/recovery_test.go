package humancode

import (
	"strings"
	"testing"
)

func TestARecoveryKeyLooksUnlikeAPairingCodeAndReadsBack(t *testing.T) {
	code := Code([32]byte{1, 2, 3, 250, 99, 17})
	key := AsRecoveryKey(code)
	if key != "recovery-04107y-k32400-000000-000000-000000" {
		t.Errorf("got %s", key)
	}
	for _, typed := range []string{key, code, strings.ToUpper(key) + "\r\n", strings.TrimPrefix(key, "recovery-")} {
		if tidied, _ := Tidy(typed); tidied != code {
			t.Errorf("%q reads as %q", typed, tidied)
		}
	}
}
