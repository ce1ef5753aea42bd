package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pulse-qr/pulse-qr/client"
)

func Example() {
	key, err := client.LoadKey(client.DefaultKeyPath())
	if err != nil {
		log.Fatal(err)
	}
	result, err := client.Client{Key: key}.Request(context.Background(), client.Request{
		Route:  "pay",
		ID:     "invoice-1042",
		Values: map[string]string{"to": "Alice", "amount": "12.50"},
	})
	switch result.State {
	case client.Allow:
		fmt.Printf("%s", result.Output)
	case client.Unknown, client.Pending:
		log.Fatalf("it may have been paid, so keep its id: %v", err)
	default:
		log.Fatal(err)
	}
}
