package sqlstore

// SaveDecision adds the decision on a challenge, or replaces its detail.
func (db *DB) SaveDecision(challenge, payloadHash [32]byte, detail []byte) error {
	_, err := db.sql.Exec(`INSERT INTO decisions (challenge, payload_hash, detail) VALUES (?, ?, ?)
		ON CONFLICT (challenge) DO UPDATE SET detail = excluded.detail`, challenge[:], payloadHash[:], detail)
	return err
}

// Decision returns the detail of the decision on a challenge, or nil.
func (db *DB) Decision(challenge [32]byte) ([]byte, error) {
	return blob(db.sql.QueryRow("SELECT detail FROM decisions WHERE challenge = ?", challenge[:]))
}

// LastDecisionOn returns the latest decision on this payload under another challenge, or nil.
func (db *DB) LastDecisionOn(payloadHash, except [32]byte) ([]byte, error) {
	return blob(db.sql.QueryRow(`SELECT detail FROM decisions WHERE payload_hash = ? AND challenge != ?
		ORDER BY sequence DESC LIMIT 1`, payloadHash[:], except[:]))
}

// Decisions returns the details numbered first to last, oldest first. Numbers start at 1 and have no gaps.
func (db *DB) Decisions(first, last int64) ([][]byte, error) {
	return collect(db, func(detail *[]byte) []any { return []any{detail} },
		"SELECT detail FROM decisions WHERE sequence BETWEEN ? AND ? ORDER BY sequence", first, last)
}

// DecisionCount returns the number of the latest decision.
func (db *DB) DecisionCount() (count int64, err error) {
	err = db.sql.QueryRow("SELECT coalesce(max(sequence), 0) FROM decisions").Scan(&count)
	return count, err
}
