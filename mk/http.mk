.PHONY: test-payments bench-http

# [http] routes through the built commands, against a stand-in bank on loopback.
test-interop: test-payments
test-payments:
	go test -count=1 -tags interop ./test/payments

bench-http:
	go run ./bench/acts http
