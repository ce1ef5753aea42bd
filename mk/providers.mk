.PHONY: test-providers

MCP_SERVER_VERSION := 2026.8.31
MCP_SERVER := $(CACHE)/mcp-filesystem-$(MCP_SERVER_VERSION)/node_modules

# A real SMTP server, PostgreSQL and MCP server, each started by the tests on loopback.
test-interop: test-providers
test-providers: $(MCP_SERVER)
	@scripts/need postgresql python3-aiosmtpd openssl util-linux
	MCP_SERVER="$(MCP_SERVER)/.bin/mcp-server-filesystem" go test -count=1 -tags interop ./test/providers

$(MCP_SERVER):
	@command -v npm >/dev/null || scripts/need nodejs npm
	@echo "Installing the MCP project's filesystem server $(MCP_SERVER_VERSION) in $(@D)"
	umask 022 && npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$(@D)" \
		@modelcontextprotocol/server-filesystem@$(MCP_SERVER_VERSION)
