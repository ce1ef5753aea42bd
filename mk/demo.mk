.PHONY: demo

# With no display there is no window to build, so the demo needs only Go.
demo:
ifeq ($(DISPLAY)$(filter-out Linux,$(shell uname -s)),)
	CGO_ENABLED=0 go run ./cmd/pulse-qr-agent demo --headless
else
	$(MAKE) build
	bin/pulse-qr-agent demo
endif
