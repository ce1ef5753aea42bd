.PHONY: test-interop bench-request bench-git

MCP_SDK_VERSION := 1.32.3
MCP_SDK := $(CACHE)/mcp-sdk-$(MCP_SDK_VERSION)/node_modules
JJ_VERSION := 0.40
JJ_FOLDER := $(CACHE)/jj-$(JJ_VERSION)
JJ := $(JJ_FOLDER)/bin/jj
AS_ROOT := $(if $(filter 0,$(shell id -u)),,-exec 'sudo --preserve-env=NODE_PATH,AGENT,JJ env "PATH=$(PATH)"')

# Real git, jj, OpenSSH, shells and MCP client. It needs root to run the delegate as another user.
test-interop: $(MCP_SDK) $(JJ)
	@scripts/need git openssh-client openssh-server rsync sudo util-linux zsh fish
	CGO_ENABLED=0 go build -o bin/static/ ./cmd/pulse-qr-agent
	AGENT="$(CURDIR)/bin/static/pulse-qr-agent" NODE_PATH="$(MCP_SDK)" JJ="$(JJ)" \
		go test -count=1 -tags interop $(AS_ROOT) ./test/interop

$(JJ):
	@scripts/need-conda "$(JJ_FOLDER)" jujutsu=$(JJ_VERSION)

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

# Signing in a large repository, and what the gate adds to a push.
bench-git: build
	@scripts/need git
	AGENT="$(CURDIR)/bin/pulse-qr-agent" $(BENCH_REQUEST) -bench Git -benchtime 21x
