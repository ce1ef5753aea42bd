// Package agentaccount gives an AI agent an OS account of its own, with a delegate's key that only
// that account can read, and a way to the gate.
//
// One step runs as root (make.go). It leaves the account, one sudo rule, and two folders under Root:
// the account's, and one for a second socket of the gate, whose own is often in a private home folder.
package agentaccount

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Root holds the folders of all such accounts.
const Root = "/var/lib/pulse-qr-agents"

// Account is one agent's account, as one gate knows it.
type Account struct {
	// Delegate is the agent's name at the gate.
	Delegate string
	// Operator is the id of the gate's OS user, and State the gate's state folder.
	Operator int
	State    string
}

// For is the account of a delegate of this user's gate. It may not exist yet.
func For(delegate, state string) Account {
	if absolute, err := filepath.Abs(state); err == nil {
		state = absolute
	}
	return Account{delegate, os.Getuid(), state}
}

// An account's name has at most 32 characters, and sudo skips a file with a dot in its name.
var usableName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,19}$`)

func (a Account) check() error {
	if !usableName.MatchString(a.Delegate) {
		return fmt.Errorf("%+q will not do as an agent's name: use up to 20 letters, digits and dashes", a.Delegate)
	}
	return nil
}

// User is the account's name.
func (a Account) User() string { return "pulse-agent-" + a.Delegate }

// gate tells one user's gates apart, and from those of others.
func (a Account) gate() string {
	return fmt.Sprintf("gate-%d-%.6x", a.Operator, sha256.Sum256([]byte(a.State)))
}

// Folder holds the account's home, and the program that it runs.
func (a Account) Folder() string { return filepath.Join(Root, a.User()) }

// Socket is where the gate listens for all of its agents.
func (a Account) Socket() string { return filepath.Join(Root, a.gate(), "gate.sock") }

// Rule is the file that lets the operator start the MCP server as this account.
func (a Account) Rule() string { return "/etc/sudoers.d/" + a.User() + "-" + a.gate() }

func (a Account) home() string    { return filepath.Join(a.Folder(), "home") }
func (a Account) program() string { return filepath.Join(a.Folder(), "pulse-qr-agent") }

func (a Account) server() []string { return []string{a.program(), "mcp", "--socket", a.Socket()} }

// Exists reports whether the account was made.
func (a Account) Exists() bool {
	_, noProgram := os.Lstat(a.program())
	_, noFolder := os.Stat(filepath.Dir(a.Socket()))
	return a.check() == nil && noProgram == nil && noFolder == nil
}

// MCPConfiguration is what an MCP client needs, whether it runs as the operator or as the account.
func (a Account) MCPConfiguration() string {
	args, _ := json.Marshal(append([]string{"-n", "-H", "-u", a.User()}, a.server()...)) // texts never fail
	return fmt.Sprintf(`{
  "mcpServers": {
    "pulse-qr": {
      "command": "sudo",
      "args": %s
    }
  }
}`, args)
}

// KeyOf has program, run as an OS user, make that user's key if need be, and returns its public half.
// sudo may ask for a password on input.
func KeyOf(user, program string, input io.Reader) (pulse.PublicKey, error) {
	asUser := exec.Command("sudo", "--set-home", "--user", user, "--", program, "key")
	asUser.Stdin = input
	return printedKey(asUser)
}

func printedKey(command *exec.Cmd) (key pulse.PublicKey, err error) {
	printed, err := output(command)
	if err == nil {
		err = key.UnmarshalText(bytes.TrimSpace(printed))
	}
	return key, err
}

// output runs a command. Its error has what the command complained of.
func output(command *exec.Cmd) ([]byte, error) {
	printed, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s (%w)", bytes.TrimSpace(exit.Stderr), err)
	}
	return printed, err
}
