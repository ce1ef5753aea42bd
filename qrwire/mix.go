package qrwire

// mix shares a wall among bulks: equally among their parties, and by length within each.
type mix struct {
	bulks   []*Bulk
	longest *Bulk // nil if there is none
	length  int   // of them all
	// Each frame costs its bulk a stride, and goes to the one that has spent least.
	strides, spent []float64
}

func newMix(bulks []*Bulk) *mix {
	m, ofParty := &mix{}, map[string]int{}
	for _, bulk := range bulks {
		if bulk == nil {
			continue
		}
		m.bulks, m.length = append(m.bulks, bulk), m.length+bulk.length
		ofParty[bulk.Party] += bulk.length
		if m.longest == nil || bulk.length > m.longest.length {
			m.longest = bulk
		}
	}
	for _, bulk := range m.bulks {
		m.strides = append(m.strides, float64(ofParty[bulk.Party])/float64(bulk.length))
	}
	m.spent = make([]float64, len(m.bulks))
	return m
}

// next returns the text of a frame of so many bytes.
func (m *mix) next(frameBytes int) string {
	due := 0
	for i, spent := range m.spent {
		if spent < m.spent[due] {
			due = i
		}
	}
	m.spent[due] += m.strides[due]
	return m.bulks[due].next(m.bulks[due].fit(frameBytes))
}
