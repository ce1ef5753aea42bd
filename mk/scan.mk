.PHONY: bench-scan

# ZXing's black-box photos, each with its text in NAME.txt: see docs/scanner.md.
PHOTOS ?= ../shared/photos
# The share of the simulated scenes to take, for a quicker run.
SCAN_SHARE ?= 1
ZXING_PYTHON := $(CACHE)/zxing-cpp-2.3/bin/python

bench-scan: $(ZXING_PYTHON)
	go run ./bench/scan -python "$(ZXING_PYTHON)" -photos "$(PHOTOS)" -share $(SCAN_SHARE)

$(ZXING_PYTHON):
	@scripts/need-conda "$(CACHE)/zxing-cpp-2.3" python=3.14 zxing-cpp=2.3
