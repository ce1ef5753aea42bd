package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/pulse-qr/pulse-qr/bench/link/clip"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/phone/diskstore"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
)

// passphrase is that of the throwaway apps.
const passphrase = "seven owls read light"

// approveAll is the phone of the app that is weighed, and stays out of its process. It approves every act whose
// codes the app prints, and returns the app's last word.
func approveAll(phoneDir string, fromApp io.Reader, toApp io.Writer) (*clip.Usage, error) {
	p, err := diskstore.OpenPhone(phoneDir, phone.Config{Throwaway: true, Unattended: true})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if err := p.Unlock(context.Background(), passphrase); err != nil {
		return nil, err
	}
	owner, lines := rig.Rig{Phone: p}, json.NewDecoder(fromApp)
	for {
		var line clip.Line
		if err := lines.Decode(&line); err != nil || line.Usage != nil {
			return line.Usage, err
		}
		if line.Ended {
			p.Dismiss()
		}
		for _, text := range line.Texts {
			p.Receive(text)
		}
		if act := p.Views.Get().Act; act != nil && act.Stage == phone.Reviewing && act.Documents != nil {
			err := owner.ReadAndApprove(act.ID)
			_, sendErr := fmt.Fprintln(toApp, p.Views.Get().Frame.Text)
			if err := errors.Join(err, sendErr); err != nil {
				return nil, err
			}
		}
	}
}
