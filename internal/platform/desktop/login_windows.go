package desktop

import (
	"errors"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const runKey = `Software\Microsoft\Windows\CurrentVersion\Run`

// StartsAtLogin reports whether StartAtLogin is in force.
func StartsAtLogin() bool {
	key, err := registry.OpenKey(registry.CURRENT_USER, runKey, registry.QUERY_VALUE)
	if err != nil {
		return false
	}
	defer key.Close()
	_, _, err = key.GetStringValue(appID)
	return err == nil
}

// StartAtLogin has this user's desktop run a command at each login. With no command, it no longer does.
func StartAtLogin(command []string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	if command != nil {
		return key.SetStringValue(appID, windows.ComposeCommandLine(command))
	}
	if err := key.DeleteValue(appID); !errors.Is(err, registry.ErrNotExist) {
		return err
	}
	return nil
}
