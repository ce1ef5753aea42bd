.PHONY: web serve-web dist-web lint-web test-web test-web-chromium bench-web

web:
	@scripts/need openssl
	packaging/web phone ./cmd/pulse-qr-web dist/web

serve-web: web
	go run ./internal/ui/webserver
