package mcpserver

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

const (
	whyArgument     = "request-why"
	timeoutArgument = "request-timeout"
)

// withWishes adds to a tool's properties those that any request may have.
func withWishes(properties schema) schema {
	maps.Copy(properties, schema{
		whyArgument: schema{
			"type":        "string",
			"description": "One sentence on why you ask. The owner sees it as your own, unverified words.",
		},
		timeoutArgument: schema{
			"type":        "string",
			"description": "How long to wait for an owner who may be away, such as 30m. Default: 2m.",
		},
	})
	return properties
}

// takeWishes removes those arguments, unless a guarded tool has its own of that name.
func (a arguments) takeWishes(form payload.Form) (wishes client.Request, err error) {
	field, _, _ := form.ObjectFields()
	take := func(name string) (string, error) {
		if slices.ContainsFunc(field.Members, func(m payload.Member) bool { return m.Name == name }) {
			return "", nil
		}
		return a.take(name)
	}
	why, badWhy := take(whyArgument)
	timeout, badTimeout := take(timeoutArgument)
	wishes.Why, err = why, errors.Join(badWhy, badTimeout)
	if err != nil || timeout == "" {
		return wishes, err
	}
	wishes.Timeout, err = client.ParseTimeout(timeout)
	if err != nil {
		return wishes, fmt.Errorf("%s: %w", timeoutArgument, err)
	}
	return wishes, nil
}
