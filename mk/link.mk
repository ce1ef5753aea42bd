.PHONY: bench-link

# How long the app scans: APP_TIME=1h. LINK_FLAGS="-rows app" skips the rest.
APP_TIME ?= 30s
BCUR_VERSION := 1.1.13
BCUR := $(CACHE)/bc-ur-$(BCUR_VERSION)

# The second expansion waits for mk/scan.mk, which is read later and names the Python.
.SECONDEXPANSION:
bench-link: window-libraries $$(ZXING_PYTHON) $(BCUR)/node_modules/@ngraveio/bc-ur
	@scripts/need xvfb xauth libgl1-mesa-dri
	go build -o bin/bench-link-app ./bench/link/app
	go run ./bench/link -python "$(ZXING_PYTHON)" -bcur "$(BCUR)" \
		-app bin/bench-link-app -app-time $(APP_TIME) $(LINK_FLAGS)

$(BCUR)/node_modules/@ngraveio/bc-ur:
	@command -v npm >/dev/null || scripts/need nodejs npm
	@echo "Installing @ngraveio/bc-ur $(BCUR_VERSION) from npm in $(BCUR)"
	npm install --prefix "$(BCUR)" --ignore-scripts --no-audit --no-fund @ngraveio/bc-ur@$(BCUR_VERSION)
