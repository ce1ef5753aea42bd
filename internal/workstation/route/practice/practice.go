// Package practice is the built-in route that pays simulated money.
package practice

import (
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// Name is the route's name. Its fields are to, amount and memo.
const Name = "pay"

// Route returns the practice route.
func Route() *route.Route {
	form := payload.Form{
		Route: Name, Title: "Practice payment (simulated money)", Practice: true,
		Amount: "amount", Currency: "USD", Decimals: 2,
		Fields: []payload.Field{
			{Name: "to", Max: 200},
			{Name: "amount", Type: payload.Money},
			{Name: "memo", Optional: true, Max: 1000},
		},
	}
	return &route.Route{Form: form, Description: "For practice. No real money moves.", Kind: kind{}}
}

type kind struct{}

func (kind) Prepare(call route.Call) (route.Job, error) {
	amount, payee := call.Form.FormatAmount(call.Act.Amount), payload.Escape(call.Act.Values[0].Text)
	return route.InstantJob(func() ([]byte, error) {
		return fmt.Appendf(nil, "Simulated payment of %s to %s. No real money moved.\n", amount, payee), nil
	}), nil
}
