package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
)

type secretCommands struct {
	Set    secretSetCommand    `cmd:"" help:"Seal a secret, typed unseen or read from standard input."`
	Remove secretRemoveCommand `cmd:"" help:"Remove a secret."`
	List   secretListCommand   `cmd:"" help:"List the secrets' names. Nothing shows their values."`
}

type secretSetCommand struct {
	Name string `arg:"" help:"As a route file names it."`
}

func (c *secretSetCommand) Run(h *home) error {
	value, err := c.readValue()
	if err != nil {
		return err
	}
	return h.tell(operator.SetSecret{Name: strings.TrimSpace(c.Name), Value: value}, "Sealed.")
}

func (c *secretSetCommand) readValue() ([]byte, error) {
	if terminal.Interactive() {
		typed, err := terminal.AskHidden("Value of " + c.Name)
		return []byte(typed), err
	}
	value, err := io.ReadAll(io.LimitReader(terminal.AsText(terminal.Stdin), 2*workstation.MaxSecretBytes))
	if bytes.Count(value, []byte("\n")) == 1 {
		// The line break that echo or an editor adds is no part of a one-line secret.
		value = bytes.TrimRight(value, "\r\n")
	}
	return value, err
}

type secretRemoveCommand struct {
	Name string `arg:""`
}

func (c *secretRemoveCommand) Run(h *home) error {
	return h.tell(operator.RemoveSecret{Name: strings.TrimSpace(c.Name)}, "Removed.")
}

type secretListCommand struct{}

func (secretListCommand) Run(h *home) error {
	status, err := h.do(operator.GetStatus{})
	if status.Phase == workstation.Locked {
		return workstation.ErrLocked
	}
	for _, name := range status.Secrets {
		fmt.Println(name)
	}
	return err
}

type sameUserCommand struct {
	Choice string `arg:"" enum:"allow,deny" help:"allow or deny."`
}

func (c *sameUserCommand) Run(h *home) error {
	if c.Choice == "deny" {
		return h.tell(operator.DenySameUser{},
			"A delegate that runs as this user, or as root, gets only the practice route.")
	}
	passphrase, err := h.askOnce()
	if err != nil {
		return err
	}
	return h.tell(operator.AllowSameUser{Passphrase: passphrase},
		"A delegate that runs as this user, or as root, may ask for real routes. It could also take the credentials.")
}

type browserPhoneCommand struct {
	Choice string `arg:"" enum:"allow,deny" help:"allow or deny."`
}

func (c *browserPhoneCommand) Run(h *home) (err error) {
	command := operator.AllowBrowser{Allow: c.Choice == "allow"}
	if command.Allow {
		command.Passphrase, err = h.askOnce()
	}
	if err != nil {
		return err
	}
	status, err := h.do(command)
	return report(err, status.Phone.Words())
}

type cameraCommand struct {
	ID string `arg:"" optional:"" help:"The camera to use from now on, or auto."`
}

func (c *cameraCommand) Run(h *home) error {
	if strings.EqualFold(c.ID, "auto") {
		return h.tell(operator.SetCamera{}, "The best camera found will be used.")
	}
	devices, err := camera.Devices()
	switch {
	case err != nil:
		return err
	case len(devices) == 0:
		return fmt.Errorf("%w; plug one in, or use a USB scanner that types", camera.ErrMissing)
	case slices.ContainsFunc(devices, func(device camera.Device) bool { return device.ID == c.ID }):
		return h.tell(operator.SetCamera{ID: c.ID}, "The camera is chosen.")
	}
	for _, device := range devices {
		fmt.Printf("%s\t%s\n", payload.Escape(device.ID), payload.Escape(device.Name))
	}
	if c.ID != "" {
		return fmt.Errorf("no camera has the id %s; give one from the first column", payload.Quote(c.ID))
	}
	return nil
}
