package heartrate

import "testing"

func TestParse(t *testing.T) {
	for data, want := range map[string]Measurement{
		"\x06\x48":                         {72, true, true},
		"\x04\x48":                         {72, true, false},
		"\x00\x48":                         {72, false, false},
		"\x02\x48":                         {72, false, false}, // detected means nothing unless supported
		"\x07\x2c\x01":                     {300, true, true},
		"\x0e\x48\x10\x00":                 {72, true, true},
		"\x16\x48\x00\x04\x10\x04":         {72, true, true},
		"\x1f\xff\xff\x10\x00\x00\x04":     {65535, true, true},
		"\x10\x3c\x00\x04\x00\x04\x00\x04": {60, false, false},
	} {
		if got, err := Parse([]byte(data)); err != nil || got != want {
			t.Errorf("% x: got %v, %v; want %v", data, got, err, want)
		}
	}
	for fault, data := range map[string]string{
		"empty": "", "flags alone": "\x06", "trailing byte": "\x06\x48\x00", "short wide value": "\x07\x48",
		"short energy": "\x0e\x48\x10", "no interval": "\x16\x48", "half an interval": "\x16\x48\x00\x04\x10",
		"intervals without their flag": "\x06\x48\x00\x04", "reserved flag": "\x26\x48",
	} {
		if got, err := Parse([]byte(data)); err == nil {
			t.Errorf("%s: accepted as %v", fault, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("\x06\x48"))
	f.Add([]byte("\x1f\xff\xff\x10\x00\x00\x04"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			return
		}
		if m.ContactDetected != (data[0]&6 == 6) || byte(m.BPM) != data[1] {
			t.Errorf("% x gave %v", data, m)
		}
		if _, err := Parse(data[:len(data)-1]); err == nil {
			t.Errorf("% x also passes one byte short", data)
		}
	})
}
