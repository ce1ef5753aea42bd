package assets

import "embed"

// Routes holds the templates of `pulse-qr-agent route new`, as routes/NAME.toml.
//
//go:embed routes/*.toml
var Routes embed.FS
