//go:build cgo

package main

import "github.com/pulse-qr/pulse-qr/internal/ui/phoneui"

func init() { openWindow = phoneui.Run }
