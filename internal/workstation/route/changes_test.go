package route

import (
	"slices"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestASystemUpdateReadsDifferentlyFromAnEdit(t *testing.T) {
	makeup := func(version string) Makeup {
		sum := pulse.Sum([]byte(version))
		return Makeup{
			{Path: "/routes/pay.toml", Text: "program = './pay.py'"},
			{Path: "/usr/bin/python3", SHA256: sum},
			{Path: "/usr/local/bin/helper", SHA256: sum},
			{Path: "/routes/pay.py", SHA256: sum, Text: "import sys\n# " + version + "\n"},
		}
	}
	words, diffs := makeup("two").ChangesSince(makeup("one"))
	want := []string{
		"/usr/local/bin/helper was changed, and is too long or not text, so no diff is shown",
		"pay.py was edited", "system update of /usr/bin/python3",
	}
	if !slices.Equal(words, want) || len(diffs) != 1 || !strings.HasSuffix(diffs[0].Text, "\n-# one\n+# two\n") {
		t.Errorf("got %q and %+v", words, diffs)
	}
}
