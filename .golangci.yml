version: "2"
run:
  modules-download-mode: readonly
  build-tags: [ui, interop, guest]
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, usestdlibvars, copyloopvar, intrange]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
