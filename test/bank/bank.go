// Package bank is a stand-in for a payment provider, on loopback. It keeps a ledger, misbehaves as
// told, and does not heed idempotency keys, so that any request sent twice is paid twice.
package bank

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Token is the bearer token that the bank takes.
const Token = "t0ps3cret-value"

// Request is one as it arrived.
type Request struct {
	Method, Target, Body string
	Header               http.Header
}

// Payment is one entry of the ledger.
type Payment struct{ Key, To string }

// Bank books every request but a GET, to the payee in its "to" or "destination". A GET looks a payment up by
// its key: as /payments/KEY or, as a list, by ?transfer_group=KEY.
type Bank struct {
	*httptest.Server

	mu       sync.Mutex
	requests []Request
	ledger   []Payment
	scripts  map[string]string
	released chan struct{}
}

// Start serves HTTPS until the test ends. Each option may change the server first.
func Start(t testing.TB, options ...func(*httptest.Server)) *Bank {
	b := unstarted(t)
	b.TLS = &tls.Config{}
	for _, option := range options {
		option(b.Server)
	}
	b.StartTLS()
	return b
}

// StartPlain serves plain HTTP until the test ends.
func StartPlain(t testing.TB) *Bank {
	b := unstarted(t)
	b.Start()
	return b
}

func unstarted(t testing.TB) *Bank {
	b := &Bank{scripts: map[string]string{}, released: make(chan struct{})}
	b.Server = httptest.NewUnstartedServer(b)
	b.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(func() {
		b.Release()
		b.Close()
	})
	return b
}

// CA is the certificate to trust, as PEM.
func (b *Bank) CA() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: b.Certificate().Raw}))
}

// LookUps is the payee whose script every GET follows.
const LookUps = "look-ups"

// Script sets what the bank does with each request for a payee, as words: book, stall (until Release), hangup,
// garbage, cut (a 200 whose body ends early), echo (the request, in the answer), a status, or else text to
// answer with. With none, it books and answers 201.
func (b *Bank) Script(payee, steps string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.scripts[payee] = steps
}

// Release lets the requests that are stalled go on.
func (b *Bank) Release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	close(b.released)
	b.released = make(chan struct{})
}

// Requests returns all that have arrived.
func (b *Bank) Requests() []Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests)
}

// Ledger returns the payments in their order.
func (b *Bank) Ledger() []Payment {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.ledger)
}

// Paid lists the ledger's payees, with spaces between them.
func (b *Bank) Paid() string {
	var payees []string
	for _, payment := range b.Ledger() {
		payees = append(payees, payment.To)
	}
	return strings.Join(payees, " ")
}

func (b *Bank) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	payment := Payment{r.Header.Get("Idempotency-Key"), payeeIn(body)}
	if r.Method == http.MethodGet {
		payment.To = LookUps
	}
	b.mu.Lock()
	b.requests = append(b.requests, Request{r.Method, r.RequestURI, string(body), r.Header})
	script, released := b.scripts[payment.To], b.released
	b.mu.Unlock()

	switch token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case isBearer && token != Token:
		script = "401"
	case script != "":
	case r.Method == http.MethodGet:
		script = b.lookUp(r.URL)
	default:
		script = `book 201 {"status":"paid"}`
	}
	for _, step := range strings.Fields(script) {
		switch step {
		case "book":
			b.mu.Lock()
			b.ledger = append(b.ledger, payment)
			b.mu.Unlock()
		case "stall":
			<-released
		default:
			answer(w, r, step)
		}
	}
}

func answer(w http.ResponseWriter, r *http.Request, step string) {
	raw := map[string]string{
		"hangup": "", "garbage": "paid?\r\n\r\n", "cut": "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{",
	}
	text, isRaw := raw[step]
	switch status, notStatus := strconv.Atoi(step); {
	case isRaw:
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, text)
		conn.Close()
	case notStatus == nil:
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	case step == "echo":
		fmt.Fprintln(w, r.RequestURI, r.Header)
	default:
		fmt.Fprint(w, step)
	}
}

func (b *Bank) lookUp(asked *url.URL) (script string) {
	group := asked.Query().Get("transfer_group")
	found := slices.ContainsFunc(b.Ledger(), func(p Payment) bool {
		return p.Key == group || strings.HasSuffix(asked.Path, "/"+p.Key)
	})
	switch {
	case group != "" && found:
		return `200 {"object":"list","data":[{"id":"tr_1"}]}`
	case group != "":
		return `200 {"object":"list","data":[]}`
	case found:
		return `200 {"status":"paid"}`
	}
	return "404"
}

func payeeIn(body []byte) string {
	var payment struct{ To string }
	if bytes.HasPrefix(body, []byte("{")) {
		_ = json.Unmarshal(body, &payment)
		return payment.To
	}
	form, _ := url.ParseQuery(string(body))
	return form.Get("destination")
}
