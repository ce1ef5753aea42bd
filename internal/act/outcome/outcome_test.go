package outcome

import "testing"

func TestEachStateHasItsOwnExitCode(t *testing.T) {
	seen := map[int]Outcome{}
	for state, code := range exitCodes {
		if other, taken := seen[code]; taken || (code == 0) != (state == Allow) {
			t.Errorf("%s exits %d, as does %q", state, code, other)
		}
		seen[code] = state
	}
	if Outcome("").ExitCode() != Unknown.ExitCode() {
		t.Error("a state that is not known must not read as a refusal or a success")
	}
}
