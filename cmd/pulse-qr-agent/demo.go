package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/demo"
	"github.com/pulse-qr/pulse-qr/internal/ui/launch"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

type demoCommand struct {
	Headless bool          `xor:"mode" help:"Play the main job in this terminal. The default without a display."`
	Phone    bool          `xor:"mode" help:"Use a real phone and webcam, on throwaway state with simulated money."`
	JSON     bool          `help:"Print one JSON line for each act. Implies --headless."`
	Skew     time.Duration `help:"Set the simulated phone's clock this far out, as in 90s or --skew=-3h."`
	Frames   string        `type:"path" placeholder:"DIR" help:"Keep each frame as a PNG file. Implies --headless."`
	Camera   string        `placeholder:"ID|PATH" help:"With --phone: a camera's id, or a picture file or folder."`
}

func (c *demoCommand) Run() error {
	if !c.Headless && !c.JSON && c.Frames == "" && openLab != nil && launch.HasDisplay() {
		return openLab(launch.Context(), c)
	}
	if c.Phone {
		return c.withRealPhone()
	}
	if c.Frames != "" {
		if err := os.MkdirAll(c.Frames, 0o755); err != nil {
			return err
		}
	}
	return demo.Run(launch.Context(), c.Skew, c.audience())
}

// withRealPhone is the terminal mode on a folder that is thrown away.
func (c *demoCommand) withRealPhone() error {
	dir, err := os.MkdirTemp("", "pulse-qr-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	run := runCommand{Display: launch.Display{Terminal: true, Camera: c.Camera}, throwaway: true}
	return run.Run(&home{State: dir})
}

func (c *demoCommand) audience() demo.Audience {
	say := func(text string) {
		if !c.JSON {
			fmt.Println(text)
		}
	}
	keep := func(name string, frame qrwire.Frame) error {
		if c.Frames == "" {
			return nil
		}
		return terminal.SavePicture(filepath.Join(c.Frames, name), frame)
	}
	var count atomic.Int64
	return demo.Audience{
		Say: say,
		Shown: func(side string, frame qrwire.Frame) error {
			return keep(fmt.Sprintf("%s-%04d.png", side, count.Add(1)), frame)
		},
		Approval: func(first qrwire.Frame) error {
			say("The phone shows the permit and a 5-second pulse, in one code:\n" +
				strings.TrimRight(terminal.Draw(first), "\n"))
			return keep("approval.png", first)
		},
		Ended: func(act demo.Act) error {
			if c.JSON {
				return printJSONLine(act)
			}
			say(strings.TrimSpace(fmt.Sprintf("%s, %.0f ms after the tap. %s", act.State, act.Millis, act.Output)))
			return nil
		},
	}
}
