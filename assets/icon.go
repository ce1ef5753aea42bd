package assets

import _ "embed"

// Icon is both apps' icon: icon.svg as a PNG of 512 pixels a side.
//
//go:embed icon.png
var Icon []byte
