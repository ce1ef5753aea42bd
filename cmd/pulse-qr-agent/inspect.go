package main

import (
	"os"

	"github.com/pulse-qr/pulse-qr/internal/workstation/inspect"
)

type inspectCommand struct {
	File *os.File `arg:"" optional:"" default:"-" help:"JSON Lines to inspect; standard input if left out."`
}

func (c *inspectCommand) Run() error { return inspect.Lines(c.File, os.Stdout) }
