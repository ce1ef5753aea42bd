package owner_test

import (
	"fmt"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// The example of package gate has the executor's half, and a whole Store.
func Example() {
	key, executor := pulse.KeyFromSeed([32]byte{1}), pulse.KeyFromSeed([32]byte{2})
	phone := must(owner.Open(owner.Config{Key: key, Store: gatetest.NewMemoryStore(), Initialize: true}))

	// A verified hear gives the executor's session and time. The phone's own date plays no part.
	hear := pulse.Hear{Session: pulse.Nonce{7}, IssuedAt: 1_800_000_000_000}
	uptime := time.Hour
	var anchor owner.Anchor
	anchor.Hear(hear, uptime)
	clock := func() pulse.Millis { return anchor.Now(uptime) }

	holding := must(phone.Enrol(owner.Enrolment{Ticket: pulse.Ticket{
		Audience: executor.ID(), Scope: pulse.Scope{{Route: "pay", MaxAmount: 100_00}},
		MaxUses: 10, IssuedAt: clock(), ExpiresAt: clock() + 3_600_000,
	}}))
	ticket := pulse.HashOf(holding.Ticket)

	// The person reads a verified challenge, and approves it two seconds later.
	challenge := pulse.Challenge{
		Executor:   executor.ID(),
		TicketHash: ticket,
		Route:      "pay",
		Amount:     12_50,
		ExpiresAt:  clock() + 120_000,
	}
	uptime += 2 * time.Second
	permit, _, err := phone.Permit(challenge, clock)
	check(err)
	beat := must(phone.Pulse(ticket, hear.Session, clock))
	fmt.Println("permit lives", (permit.ExpiresAt - clock()).Duration())
	fmt.Println("pulse", beat.Counter, "lives", (beat.ExpiresAt - clock()).Duration())

	check(phone.Revoke(ticket))
	_, err = phone.Pulse(ticket, hear.Session, clock)
	fmt.Println(err)
	fmt.Println("revokes to deliver:", len(must(phone.Unacknowledged(executor.ID()))))
	// Output:
	// permit lives 30s
	// pulse 1 lives 5s
	// you revoked this ticket; ask the workstation to propose a new one
	// revokes to deliver: 1
}
