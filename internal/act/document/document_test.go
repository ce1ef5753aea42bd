package document

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

var example = Bundle{
	Lead:  "main: 1 commit",
	Facts: []Fact{{"Forced", "yes", true}},
	Documents: []Document{
		{Title: "a.sql", Text: "DELETE FROM users;\n", Size: 19},
		{Title: "logo.png", NotShown: Binary, Size: 900},
		{Title: "b", Format: Diff, Text: "+DELETE FROM posts\n", Size: 19},
	},
}

func pack(t testing.TB, b Bundle) (List, []byte) {
	t.Helper()
	list, blob, err := b.Pack()
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := ParseList(list.Encode())
	if err != nil || !reflect.DeepEqual(parsed, list) {
		t.Fatalf("the list did not come back: %v", err)
	}
	return list, blob
}

func TestOnlyTheListedTextsOpen(t *testing.T) {
	list, blob := pack(t, example)
	if opened, err := list.Open(blob); err != nil || !reflect.DeepEqual(opened, example) {
		t.Fatalf("got %+v, %v", opened, err)
	}
	for name, other := range map[string][]byte{
		"altered":  bytes.Replace(blob, []byte("users"), []byte("temps"), 1),
		"swapped":  append(bytes.Clone(blob[19:]), blob[:19]...),
		"left out": blob[:19],
		"added to": append(bytes.Clone(blob), '\n'),
	} {
		if _, err := list.Open(other); err == nil {
			t.Errorf("a document was %s, and they opened", name)
		}
	}
}

func TestWhatDoesNotFitIsNamed(t *testing.T) {
	big := strings.Repeat("x", MaxBytes-1)
	list, blob := pack(t, Bundle{Documents: []Document{{Text: big}, {Text: "ab"}, {Text: "\xff"}, {Text: "c"}}})
	want := []Entry{{Size: 2, NotShown: OverLimit}, {Size: 1, NotShown: Binary}}
	if len(blob) != MaxBytes || !reflect.DeepEqual(list.NotShown(), want) {
		t.Errorf("%d bytes, and not shown: %+v", len(blob), list.NotShown())
	}
	for _, title := range []string{"short", strings.Repeat("é", 999)} {
		var many Bundle
		for range 1000 {
			many.Add(Bundle{Documents: []Document{{Title: title, Text: "x"}}})
		}
		list, blob = pack(t, many)
		if rest := list.NotShown(); len(rest) != 1 || len(blob)+int(rest[0].Size) != 1000 {
			t.Errorf("%d bytes, and not shown: %+v", len(blob), rest)
		}
	}
}

func FuzzParseList(f *testing.F) {
	list, blob := pack(f, example)
	f.Add(list.Encode(), blob)
	f.Fuzz(func(t *testing.T, data, blob []byte) {
		list, err := ParseList(data)
		if err != nil {
			return
		}
		if !bytes.Equal(list.Encode(), data) {
			t.Fatal("a list has two encodings")
		}
		_, _ = list.Open(blob)
	})
}
