//go:build !js

package workstation

import "github.com/pulse-qr/pulse-qr/internal/platform/uptime"

var systemUptime = uptime.Now
