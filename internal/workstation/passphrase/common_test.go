package passphrase

import "testing"

func TestCommonPassphrasesAreToldFromOthers(t *testing.T) {
	for _, common := range []string{
		"password", "Password123!", "P@ssw0rd2027", "12345678", "qwertyuiop", "iloveyou iloveyou", "aaaaaaaaaaaa",
		"Correct Horse Battery Staple", "football1", "123456789012",
	} {
		if Warning(common) == "" {
			t.Errorf("no warning of %q", common)
		}
	}
	for _, other := range []string{"", "four words for tests", "mossy-anvil-tundra", "kT9#vq2Lx8", "пять чайников"} {
		if Warning(other) != "" {
			t.Errorf("a warning of %q", other)
		}
	}
}
