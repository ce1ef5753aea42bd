//go:build !unix

package command

import (
	"errors"
	"os/exec"
)

func (account) become(*exec.Cmd) error { return errors.ErrUnsupported }
