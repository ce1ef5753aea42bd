//go:build cgo

package main

import (
	"context"

	"github.com/pulse-qr/pulse-qr/internal/ui/labui"
	"github.com/pulse-qr/pulse-qr/internal/ui/launch"
	"github.com/pulse-qr/pulse-qr/internal/ui/workstationui"
)

func init() {
	openWindow = workstationui.Run
	openLab = func(ctx context.Context, c *demoCommand) error {
		options := labui.Options{RealPhone: c.Phone, Skew: c.Skew}
		if c.Phone {
			options.OpenCamera = launch.Display{Camera: c.Camera}.OpenCamera
		}
		return labui.Run(ctx, options)
	}
}
