package wire

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
)

func reader(text string) *bufio.Reader {
	return bufio.NewReaderSize(strings.NewReader(text), ShortLine)
}

func TestAFileCutShortIsAnError(t *testing.T) {
	const whole = "3\nabc2\nde0\n"
	for cut := range len(whole) + 1 {
		got, err := io.ReadAll(&chunks{in: reader(whole[:cut])})
		if complete := cut == len(whole); (err == nil) != complete || complete && string(got) != "abcde" {
			t.Errorf("%q gives %q, %v", whole[:cut], got, err)
		}
	}
}

func TestALongLineIsRefused(t *testing.T) {
	if err := receive(reader(strings.Repeat(" ", ShortLine)+"{}\n"), &Call{}, ShortLine); !errors.Is(err, ErrTooLong) {
		t.Errorf("got %v", err)
	}
}

func FuzzReceive(f *testing.F) {
	f.Add(`{"op":"status","proof":"AAAA"}` + "\n")
	f.Add(`{"args":[{"Name":"a","Value":"b","Line":1,"File":{"Name":"x"}}]}` + "\n")
	f.Add("3\nabc0\n")
	f.Fuzz(func(t *testing.T, text string) {
		var call Call
		if receive(reader(text), &call, ShortLine) == nil && call.Proven(Greeting{}) {
			t.Error("a proof was guessed")
		}
		var values Values
		_ = receive(reader(text), &values, LongLine)
		for _, arg := range values.Args {
			if arg.File != nil {
				t.Error("a delegate described the gate's copy of a file")
			}
		}
		if file, _ := io.ReadAll(&chunks{in: reader(text)}); len(file) > len(text) {
			t.Error("the file is longer than what was sent")
		}
	})
}
