# Builds what only a Mac can. The apps are not signed for distribution.
name: Apple

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    # Its default Xcode is older than 27, as make ios needs.
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make macos
      - run: '"dist/Pulse QR Agent.app/Contents/MacOS/pulse-qr-agent" demo --headless --json'
      - run: make ios
      # An artifact loses its files' modes, and an archive keeps them.
      - run: tar -C dist -czf dist/pulse-qr-macos.tar.gz "Pulse QR Agent.app" "Pulse QR Phone.app"
      - uses: actions/upload-artifact@v4
        with:
          name: apple
          path: |
            dist/pulse-qr-macos.tar.gz
            dist/pulse-qr-phone.ipa
