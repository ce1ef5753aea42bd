package faults

// groupModel is a workstation that waits with one group, written from the rules. It shares nothing with the apps.
type groupModel struct {
	now int64
	// ran acts have run, and those from open on have ended without.
	ran, open int
	permits   map[int]bool
	newest    int
}

// modelAnswer is one message of the phone's. Numbers rise with each.
type modelAnswer struct {
	number, act     int
	kind            string
	passing         bool
	madeAt, validTo int64
}

func (m *groupModel) take(a modelAnswer) {
	switch {
	case a.kind == "revoke":
		m.open = m.ran
	case a.kind == "denial" && a.act >= m.ran:
		m.open = min(m.open, a.act)
	case a.kind == "approval":
		m.permits[a.act] = true
		fresh := a.number > m.newest && m.now < a.madeAt+5000
		canRun := m.ran < m.open && m.permits[m.ran] && m.now < a.validTo
		if fresh && (canRun || !a.passing) {
			m.newest = a.number
		}
		if fresh && canRun && a.passing {
			m.ran++
		}
	}
}
