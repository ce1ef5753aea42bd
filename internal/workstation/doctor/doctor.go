// Package doctor checks what a workstation needs of its machine, and names each fix.
package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Level is how much a finding matters.
type Level string

// A Problem keeps the gate from working, or from being safe.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Finding is the result of one check. Fix is empty if all is well.
type Finding struct {
	Topic  string `json:"topic"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitzero"`
}

// Subject is the workstation to check.
type Subject struct {
	Dir    string
	Status operator.Status
	// OwnDelegate is the delegate key that the gate's own OS user holds, if any.
	OwnDelegate pulse.PublicKey
	// OpenCamera defaults to camera.Open.
	OpenCamera func(id string) (camera.Source, error)
}

// Check may take a few seconds, since it tries the camera.
func Check(ctx context.Context, s Subject) []Finding {
	return []Finding{s.state(), s.camera(ctx), s.clock(time.Now()), s.permissions(), s.users(), s.routes()}
}

func (s Subject) state() Finding {
	switch phase := s.Status.Phase; {
	case phase == workstation.NotSetUp:
		return Finding{"State", Problem, "There are no keys in " + s.Dir + ".", "Run: pulse-qr-agent init"}
	case s.Status.Fault != "" && !s.Status.WrongClock:
		return Finding{"State", Problem, s.Status.Fault, "Do as that says. If it names no step, check that the disk is writable and not full."}
	case phase == workstation.Unpaired:
		return Finding{"State", Warning, "No phone is paired.", "Run: pulse-qr-agent pair"}
	case phase == workstation.Stopped:
		return Finding{"State", Warning, "The gate is stopped.", "Run: pulse-qr-agent resume"}
	case phase == workstation.Locked || phase == operator.NotRunning:
		return Finding{"State", Warning, "The gate is " + strings.ReplaceAll(string(phase), "-", " ") + ", so it refuses requests.", "Start pulse-qr-agent, and unlock it."}
	}
	return Finding{"State", OK, "The gate is unlocked and paired.", ""}
}

func (s Subject) camera(ctx context.Context) Finding {
	const fix = "Do as that says, pick another with: pulse-qr-agent camera, or use a USB scanner that types."
	if c := s.Status.Camera; c.Error != "" {
		return Finding{"Camera", Problem, c.Error, fix}
	} else if c.On {
		return Finding{"Camera", OK, "The gate is using it now.", ""}
	}
	open := s.OpenCamera
	if open == nil {
		open = camera.Open
	}
	source, err := open(s.Status.Camera.ID)
	if err != nil {
		return Finding{"Camera", Problem, err.Error(), fix}
	}
	defer source.Close()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	frame, err := source.Next(ctx)
	if err != nil {
		return Finding{"Camera", Problem, "It opens, but gives no picture: " + err.Error(), fix}
	}
	detail := fmt.Sprintf("It gives %d by %d pictures.", frame.Rect.Dx(), frame.Rect.Dy())
	if min(frame.Rect.Dx(), frame.Rect.Dy()) < 480 {
		return Finding{"Camera", Warning, detail, "Use a camera of at least 640 by 480, or hold the phone close."}
	}
	return Finding{"Camera", OK, detail, ""}
}

func (s Subject) clock(now time.Time) Finding {
	const fix = "Set the clock right. If it is right now and was once ahead, run: pulse-qr-agent reset-clock (it ends every ticket)."
	switch last := s.Status.Last; {
	case s.Status.WrongClock:
		return Finding{"Clock", Problem, s.Status.Fault, fix}
	case last != nil && now.Before(last.Time):
		return Finding{"Clock", Problem, fmt.Sprintf("It is %v behind the log's last entry.", last.Time.Sub(now).Round(time.Second)), fix}
	}
	return Finding{"Clock", OK, "It says " + now.Format(time.DateTime) + ", and has not gone back. It need not agree with the phone's.", ""}
}

func (s Subject) permissions() Finding {
	if runtime.GOOS == "windows" {
		return Finding{"Permissions", Warning, "Access lists are not checked on Windows.", "Keep " + s.Dir + " inside your own profile."}
	}
	for _, name := range []string{"", statedir.Keys, statedir.Database} {
		path := filepath.Join(s.Dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			return Finding{"Permissions", Problem, "Other users have access to " + path + ".", "Run: chmod -R go-rwx " + s.Dir}
		}
	}
	return Finding{"Permissions", OK, "Only this user can enter the state folder.", ""}
}

func (s Subject) users() Finding {
	const separate = "pulse-qr-agent delegate add NAME --user USER"
	elsewhere := slices.ContainsFunc(s.Status.Delegates, func(d operator.Delegate) bool { return d.Key != s.OwnDelegate })
	switch {
	case s.Status.AllowSameUser:
		return Finding{"Users", Problem, "Delegates that run as the gate's own user may use real routes, and could take the credentials.",
			"Run: pulse-qr-agent same-user deny, and then: " + separate}
	case !elsewhere:
		return Finding{"Users", Warning, "No delegate has a user of its own, so only the practice route can be asked for.", "Run: " + separate}
	case os.Geteuid() == 0:
		return Finding{"Users", Warning, "The gate runs as root, and so will every route's program.", "Run it as an ordinary user."}
	}
	return Finding{"Users", OK, "Real routes are refused to any delegate that runs as the gate's user or as root.", ""}
}

func (s Subject) routes() Finding {
	problems := slices.Clone(s.Status.RouteProblems)
	for _, r := range s.Status.Routes {
		if r.Problem != "" {
			problems = append(problems, r.Name+": "+r.Problem)
		}
	}
	switch {
	case len(problems) > 0:
		return Finding{"Routes", Problem, strings.Join(problems, "; "), "Mend each, and run: pulse-qr-agent route check"}
	case len(s.Status.Routes) == 0:
		return Finding{"Routes", Warning, "They are not loaded until the gate is unlocked.", "Run: pulse-qr-agent route check"}
	}
	return Finding{"Routes", OK, fmt.Sprintf("All %d are ready.", len(s.Status.Routes)), ""}
}
