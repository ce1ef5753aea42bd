.PHONY: test-interop bench-request

MCP_SDK_VERSION := 1.32.3
MCP_SDK := $(CACHE)/mcp-sdk-$(MCP_SDK_VERSION)/node_modules
AS_ROOT := $(if $(filter 0,$(shell id -u)),,-exec 'sudo --preserve-env=NODE_PATH,AGENT env "PATH=$(PATH)"')

# Real git, ssh-keygen, shells and MCP client. It needs root to run the delegate as another user.
test-interop: $(MCP_SDK)
	@scripts/need git openssh-client util-linux zsh fish
	CGO_ENABLED=0 go build -o bin/static/ ./cmd/pulse-qr-agent
	AGENT="$(CURDIR)/bin/static/pulse-qr-agent" NODE_PATH="$(MCP_SDK)" \
		go test -count=1 -tags interop $(AS_ROOT) ./test/interop

$(MCP_SDK):
	@command -v npm >/dev/null || scripts/need nodejs npm
	@echo "Installing the TypeScript MCP SDK $(MCP_SDK_VERSION) in $(@D)"
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$(@D)" \
		@modelcontextprotocol/sdk@$(MCP_SDK_VERSION)

# What `request` adds to an act, for the build with windows and the one without.
BENCH_REQUEST := go test -tags interop -run '^$$' ./test/interop
bench-request: build
	CGO_ENABLED=0 go build -o bin/static/ ./cmd/pulse-qr-agent
	AGENT="$(CURDIR)/bin/pulse-qr-agent" $(BENCH_REQUEST) -bench Request -benchtime 100x
	AGENT="$(CURDIR)/bin/static/pulse-qr-agent" $(BENCH_REQUEST) -bench Request -benchtime 100x
	AGENT="$(CURDIR)/bin/static/pulse-qr-agent" $(BENCH_REQUEST) -bench Gigabyte -benchtime 1x
