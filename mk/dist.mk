.PHONY: dist dist-linux dist-windows dist-web dist-source

# Each part also works by itself. The checksums cover whatever packages are in dist.
dist: dist-linux dist-windows dist-web dist-source apk
	cd dist && sha256sum $$(find . -maxdepth 1 -type f ! -name SHA256SUMS -printf '%P\n' | sort) >SHA256SUMS

DIST = VERSION=$(APP_VERSION) STAMP='$(STAMP)' packaging/dist

dist-linux: window-libraries
	@scripts/need dpkg-dev go-md2man xz-utils
	$(DIST) licences archives deb

dist-windows: windows
	@scripts/need zip
	$(DIST) licences zip

dist-web: web
	@scripts/need brotli
	$(DIST) licences web

dist-source:
	$(DIST) source
