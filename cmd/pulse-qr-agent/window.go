//go:build cgo

package main

import (
	"context"

	"github.com/pulse-qr/pulse-qr/internal/launch"
	"github.com/pulse-qr/pulse-qr/internal/ui/agentui"
	"github.com/pulse-qr/pulse-qr/internal/ui/labui"
)

func init() {
	openWindow = agentui.Run
	openLab = func(ctx context.Context, c *demoCommand) error {
		options := labui.Options{RealPhone: c.Phone, Skew: c.Skew}
		if c.Phone {
			options.OpenCamera = launch.Display{Camera: c.Camera}.OpenCamera
		}
		return labui.Run(ctx, options)
	}
}
