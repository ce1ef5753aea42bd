.PHONY: bench-scan

# ZXing's black-box photos, each with its text in NAME.txt: see docs/scanner.md.
PHOTOS ?= ../shared/photos
ZXING_PYTHON := $(CACHE)/zxing-cpp-2.3/bin/python

bench-scan: $(ZXING_PYTHON)
	go run ./bench/scan -python "$(ZXING_PYTHON)" -photos "$(PHOTOS)"

$(ZXING_PYTHON):
	@command -v micromamba >/dev/null || { \
		echo "zxing-cpp comes from conda-forge, which needs micromamba. Install it, then run this again:"; \
		echo "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"; exit 1; }
	@echo "Installing zxing-cpp 2.3 from conda-forge in $(CACHE)/zxing-cpp-2.3"
	micromamba create --yes --quiet --prefix "$(CACHE)/zxing-cpp-2.3" --channel conda-forge python=3.14 zxing-cpp=2.3
