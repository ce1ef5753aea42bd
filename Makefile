# Every target installs what it needs, and says what it installs.
.DEFAULT_GOAL := build
.PHONY: build window-libraries test lint

# Tools and benchmark peers are kept outside the checkout, so clones share them.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pulse-qr
LINTER_VERSION := v2.15.0
LINTER := $(CACHE)/golangci-lint-$(LINTER_VERSION)/golangci-lint

build: window-libraries
	go build -o bin/ ./cmd/...

window-libraries:
	@scripts/need gcc libc6-dev pkg-config libgl1-mesa-dev xorg-dev libxkbcommon-dev

test: window-libraries
	go test ./...

lint: window-libraries $(LINTER)
	$(LINTER) run ./...

$(LINTER):
	@echo "Installing golangci-lint $(LINTER_VERSION) in $(@D)"
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

include $(wildcard mk/*.mk)
