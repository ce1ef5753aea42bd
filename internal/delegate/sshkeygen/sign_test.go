package sshkeygen

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

func TestOnlyTheObjectsNamedAreSigned(t *testing.T) {
	for line, want := range map[string]string{
		"-Y sign -n git -f key a":                    "a.sig=<tree a>",
		"-Y sign -n git -f key -U a":                 "a.sig=<tree a>",
		"-Y sign -f key -n git a b":                  "a.sig=<tree a> b.sig=<object b>",
		"-qUYsign -ngit -vfkey -Ohashalg=sha512 a":   "a.sig=<tree a>",
		"-n file -n git -f key -Y sign -- -q":        "-q.sig=<tree q>",
		"-Y sign -n git -f key":                      "out=<tree in>",
		"-Y sign -f key -n git":                      "out=<tree in>",
		"-Y sign -f a -n git -O HashAlg=sha256 -":    "out=<tree in>",
		"-Y sign -n git -qf key -P a":                "out=<tree in>",
		"-Y sign -n git -f key key":                  "error: key is not a git commit",
		"-Y sign -n git -f key a key":                "error: key is not a git commit",
		"-Y sign -n git -f key a missing":            "error: open missing",
		"-Y sign -n git -f key a -":                  "error: name either",
		"-Y sign a -n git -f key":                    "error: signing needs the namespace",
		"-Y sign -n file -f key a":                   "error: only the namespace git",
		"-Y sign -n git -f":                          "error: the option -f needs a value",
		"-Y sign -n git -j a":                        `error: ssh-keygen has no option "-j"`,
		"-Y sign -n git -f key -O verify-time=now a": "error: -O ",
	} {
		t.Run(line, func(t *testing.T) {
			t.Chdir(t.TempDir())
			files := map[string]string{"a": "tree a", "b": "object b", "-q": "tree q", "key": "-----BEGIN KEY"}
			for name, text := range files {
				if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			var out bytes.Buffer
			asked := 0
			call, err := Parse(strings.Fields(line))
			if err == nil {
				err = call.Sign(Streams{strings.NewReader("tree in"), &out, io.Discard},
					func(object []byte) ([]byte, error) {
						asked++
						return fmt.Appendf(nil, "<%s>", object), nil
					})
			}
			if err != nil {
				if !strings.HasPrefix("error: "+err.Error(), want) || asked > 0 {
					t.Errorf("got %v after %d requests, want %s", err, asked, want)
				}
				return
			}
			var got []string
			for _, name := range []string{"a.sig", "b.sig", "-q.sig", "key.sig"} {
				if text, err := os.ReadFile(name); err == nil {
					got = append(got, name+"="+string(text))
				}
			}
			if out.Len() > 0 {
				got = append(got, "out="+out.String())
			}
			if !call.Signs() || strings.Join(got, " ") != want {
				t.Errorf("got %v, want %s", got, want)
			}
		})
	}
}
