.PHONY: test-devices test-arm64 windows

GUEST := $(CACHE)/guest-$(shell cksum <test/devices/build-guest | cut -d' ' -f1)

# Real V4L2 and BlueZ, in a Debian kernel under qemu. RUN=Pattern picks tests.
test-devices: $(GUEST)/base.cpio
	@scripts/need qemu-system-x86 cpio
	test/devices/run-guest $(GUEST) '$(RUN)'

$(GUEST)/base.cpio:
	@scripts/need cpio kmod
	test/devices/build-guest $(@D)
