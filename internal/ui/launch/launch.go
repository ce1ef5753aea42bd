// Package launch is what both commands do alike before their app starts.
package launch

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Display says how an app shows itself and what it sees.
type Display struct {
	Terminal bool   `help:"Draw in this terminal, and open no window. The default without a display."`
	Camera   string `placeholder:"ID|PATH" help:"A camera's id, or a picture file or folder to watch in its place."`
	Screen   string `type:"path" placeholder:"FILE" help:"Draw in the terminal, and keep the code in this PNG file."`
}

// WantsWindow reports whether the app should open its window, in a build that has one.
func (d Display) WantsWindow() bool { return !d.Terminal && d.Screen == "" && HasDisplay() }

// HasDisplay reports whether a window could open.
func HasDisplay() bool { return runtime.GOOS != "linux" || os.Getenv("DISPLAY") != "" }

// OpenCamera opens what --camera names or, without the flag, the camera that the app has chosen.
func (d Display) OpenCamera(chosen string) (camera.Source, error) {
	info, err := os.Stat(d.Camera)
	switch {
	case d.Camera == "":
		return camera.Open(chosen)
	case err == nil && info.IsDir(), camera.IsPictureName(d.Camera):
		return camera.Watch(d.Camera)
	}
	return camera.Open(d.Camera)
}

// Context ends at the first interrupt. A second one kills the process.
func Context() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // asking for it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx
}

// Set by the linker. Without them, the commit comes from Go's build information.
var release, commit string

// Version names the release, its commit, and the formats that it writes.
func Version() string {
	name, revision := "development build", "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		isRevision := func(s debug.BuildSetting) bool { return s.Key == "vcs.revision" }
		if i := slices.IndexFunc(info.Settings, isRevision); i >= 0 {
			revision = info.Settings[i].Value
		}
	}
	if release != "" {
		name, revision = release, commit
	}
	return fmt.Sprintf("Pulse QR %s, commit %s\nformats: PULSE-1, PULSE-QR-1, frames %s, database %d, keys %d",
		name, revision, strings.TrimSuffix(qrwire.Prefix, ":"), sqlstore.Version, vault.Version)
}
