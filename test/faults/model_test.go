package faults

// model is the profile's executor, written from its rules with no storage,
// signatures or concurrency. It shares nothing with package gate.
type model struct {
	now, clockMark int64
	// sessions counts connections. session is the current one, or 0 while stopped.
	sessions, session int
	receiving         bool
	tickets           []*modelTicket
}

type modelTicket struct {
	endsAt, maxUses, uses int64
	// A restart forgets all but revokeStored, and the pulse that is stored.
	revoked, revokeStored, revokeAcknowledged bool
	heard                                     int64
	stored                                    modelPulse
	used                                      bool
}

type modelPulse struct {
	counter, issuedAt int64
	session           int
	passing           bool
}

type modelAct struct {
	ticket     *modelTicket
	session    int
	permitEnds int64
	// consumed is the counter of the pulse that it took, or 0.
	consumed int64
}

// verdict is the first reason that holds, or ALLOW.
type verdict string

const allow verdict = "ALLOW"

func (v verdict) or(reason verdict, holds bool) verdict {
	if v == allow && holds {
		return reason
	}
	return v
}

func (m *model) clock() verdict { return allow.or("ROLLBACK", m.now < m.clockMark) }

func (m *model) standing(t *modelTicket) verdict {
	return m.clock().or("REVOKED", t.revoked).or("EXPIRED", m.now >= t.endsAt)
}

func (m *model) fresh(p modelPulse) bool {
	return m.session != 0 && p.session == m.session && p.issuedAt <= m.now && m.now < p.issuedAt+5000
}

func (m *model) accept(t *modelTicket, p modelPulse, diskFull bool) verdict {
	v := m.standing(t).or("SILENT", !m.receiving || !m.fresh(p) || p.counter <= t.stored.counter || p.counter < t.heard)
	if v == allow {
		t.heard = p.counter
	}
	v = v.or("DISK", diskFull)
	if v == allow {
		t.stored, t.used = p, false
	}
	return v
}

func (m *model) revoke(t *modelTicket, diskFull bool) verdict {
	t.revoked = true
	if !diskFull {
		t.revokeStored, t.revokeAcknowledged = true, true
	}
	return allow.or("DISK", !t.revokeAcknowledged)
}

func (m *model) challenge(t *modelTicket) verdict {
	return m.standing(t).or("SILENT", m.session == 0).or("USED", t.uses >= t.maxUses)
}

func (m *model) window(a *modelAct) verdict {
	t := a.ticket
	return m.standing(t).
		or("SILENT", !m.fresh(t.stored) || !t.stored.passing || t.heard > t.stored.counter).
		or("SILENT", a.session != m.session || m.now >= a.permitEnds)
}

func (m *model) consume(a *modelAct) verdict {
	t := a.ticket
	v := m.window(a).or("USED", t.used || t.uses >= t.maxUses || a.consumed != 0)
	if v == allow {
		a.consumed, t.used = t.stored.counter, true
		t.uses++
	}
	return v
}

func (m *model) dispatch(a *modelAct) verdict {
	return m.window(a).or("SILENT", a.consumed != a.ticket.stored.counter)
}

func (m *model) stop() { m.session, m.receiving = 0, false }

func (m *model) connect() verdict {
	m.stop()
	if m.clock() == allow {
		m.sessions++
		m.session, m.receiving = m.sessions, true
	}
	return m.clock()
}

func (m *model) restart() {
	m.stop()
	for _, t := range m.tickets {
		t.revoked, t.revokeAcknowledged, t.heard = t.revokeStored, false, 0
	}
}
