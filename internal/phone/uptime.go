//go:build !js

package phone

import "github.com/pulse-qr/pulse-qr/internal/platform/uptime"

var systemUptime = uptime.Now
