package heartrate

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Measurement is what this product uses of a Heart Rate Measurement. Energy and
// RR intervals are checked for length and dropped.
type Measurement struct {
	BPM              int
	ContactSupported bool
	ContactDetected  bool // never true without ContactSupported
}

// The flags of a measurement, from section 3.1.1.1 of the Heart Rate Service 1.0.
const (
	flagWideBPM = 1 << iota
	flagContactDetected
	flagContactSupported
	flagEnergy
	flagIntervals
	flagsReserved = 0xe0
)

// Parse reads one Heart Rate Measurement notification. It refuses reserved flags,
// and any length but the one that the flags announce.
func Parse(data []byte) (Measurement, error) {
	if len(data) == 0 {
		return Measurement{}, errors.New("empty heart rate measurement")
	}
	flags := data[0]
	if flags&flagsReserved != 0 {
		return Measurement{}, fmt.Errorf("heart rate measurement with reserved flags %#02x", flags)
	}
	fixed := 2
	if flags&flagWideBPM != 0 {
		fixed++
	}
	if flags&flagEnergy != 0 {
		fixed += 2
	}
	rest := len(data) - fixed
	fits := rest == 0
	if flags&flagIntervals != 0 {
		fits = rest > 0 && rest%2 == 0
	}
	if !fits {
		return Measurement{}, fmt.Errorf("heart rate measurement of %d bytes does not match its flags %#02x",
			len(data), flags)
	}

	m := Measurement{BPM: int(data[1]), ContactSupported: flags&flagContactSupported != 0}
	m.ContactDetected = m.ContactSupported && flags&flagContactDetected != 0
	if flags&flagWideBPM != 0 {
		m.BPM = int(binary.LittleEndian.Uint16(data[1:]))
	}
	return m, nil
}
