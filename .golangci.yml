version: "2"
run:
  modules-download-mode: readonly
  build-tags: [ui, interop, guest]
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, usestdlibvars, copyloopvar, intrange, lll, gocritic]
  settings:
    lll:
      line-length: 120
      tab-width: 4
    gocritic:
      # Statements hidden in a condition: `if f(); cond` and `if err = f(); err != nil`.
      disable-all: true
      enabled-checks: [initClause, sloppyReassign]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be split. The linter itself passes over go:generate lines.
      - linters: [lll]
        source: '`\w+:".*"`$'
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
