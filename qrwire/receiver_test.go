package qrwire

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
)

func wholeText(message []byte) string { return packet{need: 1, data: message}.text() }

func TestTextAsAScannerTypesIt(t *testing.T) {
	text := wholeText([]byte("hello"))
	for _, typed := range []string{text, text + "\r\n", " \t" + text + " ", strings.ToLower(text), "\ufeff" + text} {
		if got, err := new(Receiver).Add(typed); string(got) != "hello" || !Ours(typed) {
			t.Errorf("%q gave %q, %v", typed, got, err)
		}
	}
}

func TestForeignCodesAreIgnored(t *testing.T) {
	foreign := []string{"", "PQ", "PQ:1", "PQx:1", "PQ-1:1", "PQ1", "https://example.com/PQ1:1", "UR:BYTES/1-2/AB"}
	for _, text := range foreign {
		if got, err := new(Receiver).Add(text); got != nil || err != nil || Ours(text) {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestVersionMismatchNamesTheOutdatedSide(t *testing.T) {
	for text, side := range map[string]string{"PQ3:anything": "on this device", "PQ1:123": "that shows this code"} {
		_, err := new(Receiver).Add(text)
		if !errors.Is(err, ErrVersion) || !strings.Contains(err.Error(), side) || !Ours(text) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestBadFramesChangeNothing(t *testing.T) {
	good := wholeText([]byte("hello"))
	for name, text := range map[string]string{
		"no digits":       Prefix,
		"cut short":       good[:len(good)-1],
		"a letter":        good[:6] + "x" + good[7:],
		"group overflows": Prefix + strings.Repeat("9", 17),
		"empty message":   wholeText(nil),
		"oversized":       wholeText(make([]byte, 3000)),
		"needs none":      packet{data: noise(1, 10)}.text(),
		"needs too many":  packet{need: maxNeed + 1, data: []byte{1}}.text(),
		"empty part":      packet{need: 2}.text(),
		"over the limit":  packet{need: maxNeed, data: make([]byte, 1000)}.text(),
	} {
		var receiver Receiver
		if got, err := receiver.Add(text); got != nil || !errors.Is(err, ErrDamaged) || receiver.assemblies != nil {
			t.Errorf("%s: gave %d bytes, %v", name, len(got), err)
		}
	}
}

// feed returns the first message that texts complete, and how many it took.
func feed(receiver *Receiver, texts []string) ([]byte, int) {
	for i, text := range texts {
		if message, _ := receiver.Add(text); message != nil {
			return message, i + 1
		}
	}
	return nil, len(texts)
}

func TestForgedPartCostsAtMostOneRun(t *testing.T) {
	const need = 5
	message := noise(1, 500)
	texts := allParts(t, message, need)
	for _, index := range []int{0, 3, 200} {
		forged, _ := parsePacket(frameOf(texts[index][len(Prefix):]))
		forged.data[0]++
		var receiver Receiver
		feed(&receiver, []string{forged.text()})
		if got, took := feed(&receiver, texts); !bytes.Equal(got, message) || took > 2*need {
			t.Errorf("after a forged part %d: %d bytes in %d frames", index, len(got), took)
		}
		if got, _ := receiver.Add(forged.text()); got != nil {
			t.Errorf("forged part %d passed as a frame of the finished message", index)
		}
		if got, took := feed(&receiver, texts); !bytes.Equal(got, message) || took > 2*need {
			t.Errorf("after it came again: %d bytes in %d frames", len(got), took)
		}
	}
}

func TestInflationIsBounded(t *testing.T) {
	body := bodyOf(make([]byte, 4<<20))
	bomb := outgoing{body: body, id: digestOf(body), runs: map[int]*run{}}
	var receiver Receiver
	for i := range 4 {
		if got, err := receiver.Add(bomb.nextPart(4).text()); got != nil || (i == 3) != errors.Is(err, ErrDamaged) {
			t.Errorf("part %d gave %d bytes, %v", i, len(got), err)
		}
	}
}

func TestFloodOfStreamsNeitherGrowsNorStalls(t *testing.T) {
	message := noise(1, 2000)
	var texts []string
	for i, text := range allParts(t, message, 100)[:100] {
		texts = append(texts, packet{need: 9, id: digest{byte(i)}, data: []byte{1}}.text(), text)
	}
	var receiver Receiver
	if got, _ := feed(&receiver, texts); !bytes.Equal(got, message) || len(receiver.assemblies) > maxAssemblies {
		t.Errorf("%d bytes, with %d assemblies", len(got), len(receiver.assemblies))
	}
}

// FuzzReceiver offers its input as text, and as frames with right checksums.
func FuzzReceiver(f *testing.F) {
	f.Add(wholeText([]byte("hello")), []byte("\x02\x00\x00abcde|\x02\x00\x07abcfg"))
	f.Add("pq2:1\r\n", []byte("\x01\x00x"))
	f.Add(allParts(f, noise(1, 50), 2)[9], []byte{})
	f.Fuzz(func(t *testing.T, text string, frames []byte) {
		texts := []string{text}
		for frame := range bytes.SplitSeq(frames, []byte("|")) {
			texts = append(texts, textOf(bytes.Clone(frame)))
		}
		var receiver Receiver
		for _, text := range texts {
			if got, err := receiver.Add(text); got != nil && err != nil || len(got) > MaxMessage {
				t.Fatalf("%q gave %d bytes, %v", text, len(got), err)
			}
			_, digits, _ := cutPrefix(text)
			if p, ok := parsePacket(frameOf(digits)); ok && p.text() != Prefix+digits {
				t.Fatalf("%q is spelt again as %q", digits, p.text())
			}
		}
		if got, _ := receiver.Add(wholeText([]byte("next"))); string(got) != "next" {
			t.Fatal("the next good frame was blocked")
		}
	})
}

// These are the examples in docs/frames.md.
func TestFormatIsStable(t *testing.T) {
	got := append(allParts(t, []byte("hello"), 2)[:3], wholeText([]byte("hello")))
	want := []string{
		"PQ2:005629524007271440435608312963",
		"PQ2:005629566956944440476762690738",
		"PQ2:005629609906616480660393046576",
		"PQ2:0028192335491390315654421",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
