# Every target installs what it needs, and says what it installs.
.DEFAULT_GOAL := build
.PHONY: build static install install-service window-libraries test test-race lint

# Tools and benchmark peers are kept outside the checkout, so clones share them.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pulse-qr
LINTER_VERSION := v2.15.0
LINTER := $(CACHE)/golangci-lint-$(LINTER_VERSION)/golangci-lint

# Apple takes only numbers and dots.
APP_VERSION ?= 0.2.0
# A source archive has no history, so git wrote its commit into a file.
COMMIT := $(shell grep -x '[0-9a-f]*' packaging/commit || \
	git describe --always --dirty --abbrev=40 --exclude='*' 2>/dev/null || echo unknown)
LAUNCH := github.com/pulse-qr/pulse-qr/internal/ui/launch
STAMP := -X $(LAUNCH).release=$(APP_VERSION) -X $(LAUNCH).commit=$(COMMIT)

build: window-libraries
	go build -ldflags '$(STAMP)' -o bin/ ./cmd/...
	ln -sf pulse-qr-agent bin/git-remote-pulse

# Everything but the windows, with Go alone.
static:
	CGO_ENABLED=0 go build -ldflags '$(STAMP)' -o bin/ ./cmd/...
	ln -sf pulse-qr-agent bin/git-remote-pulse

PREFIX ?= /usr/local
install:
	@test -x bin/pulse-qr-agent || { echo 'First run `make`, or `make static` for no windows.' >&2; exit 1; }
	install -d $(DESTDIR)$(PREFIX)/bin
	install bin/pulse-qr-agent bin/pulse-qr-phone $(DESTDIR)$(PREFIX)/bin
	ln -sf pulse-qr-agent $(DESTDIR)$(PREFIX)/bin/git-remote-pulse
	@[ "$$(uname)" != Linux ] || $(MAKE) --no-print-directory install-service

# The systemd unit and its account. Nothing is enabled.
install-service:
	install -Dm644 packaging/linux/sysusers.conf $(DESTDIR)$(PREFIX)/lib/sysusers.d/pulse-qr.conf
	install -Dm644 packaging/linux/tmpfiles.conf $(DESTDIR)$(PREFIX)/lib/tmpfiles.d/pulse-qr.conf
	install -Dm644 -t $(DESTDIR)$(PREFIX)/share/pulse-qr packaging/linux/sudo.conf
	install -Dm644 -t $(DESTDIR)$(PREFIX)/lib/systemd/system packaging/linux/pulse-qr.service
	sed -i 's|=/usr/bin/|=$(PREFIX)/bin/|' $(DESTDIR)$(PREFIX)/lib/systemd/system/pulse-qr.service

window-libraries:
	@scripts/need gcc libc6-dev pkg-config libgl1-mesa-dev xorg-dev libxkbcommon-dev

test: window-libraries
	@scripts/need git openssh-client
	go test ./...

# The gate and both apps' logic, where goroutines share state.
test-race:
	@scripts/need gcc libc6-dev git openssh-client
	go test -race ./gate ./owner ./internal/workstation ./internal/phone

lint: window-libraries android-test-tools $(LINTER)
	$(LINTER) run ./...
	$(JVM_FLAGS) $(LINTER) run --build-tags jvm \
		./camera ./internal/platform/android/... ./internal/platform/mobileos ./internal/phone/heartrate

$(LINTER):
	@echo "Installing golangci-lint $(LINTER_VERSION) in $(@D)"
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

include $(wildcard mk/*.mk)
