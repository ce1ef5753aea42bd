package wire

import (
	"os"
	"os/user"
	"path/filepath"
	"runtime"
)

// UserFolder holds a user's own key and socket. It is empty for a user with no home.
//
// MCP clients and services often start a program without HOME. The account's home then serves,
// and never the working folder, which may be anyone's checkout.
func UserFolder() string {
	config, _ := os.UserConfigDir()
	if !filepath.IsAbs(config) {
		account, err := user.Current()
		if err != nil || !filepath.IsAbs(account.HomeDir) {
			return ""
		}
		config = filepath.Join(account.HomeDir, ".config")
		if runtime.GOOS == "darwin" {
			config = filepath.Join(account.HomeDir, "Library", "Application Support")
		}
	}
	return filepath.Join(config, "pulse-qr")
}
