//go:build cgo

package main

import "github.com/pulse-qr/pulse-qr/internal/ui/agentui"

func init() {
	openWindow = agentui.Run
}
