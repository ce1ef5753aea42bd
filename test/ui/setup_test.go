//go:build ui && linux

package ui

import (
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pulse-qr/pulse-qr/test/apps"
	"github.com/pulse-qr/pulse-qr/test/bank"
)

func TestFromAFreshInstallToAnAgentsFirstRealAct(t *testing.T) {
	provider := bank.StartPlain(t)
	d := newDesk(t, apps.NewDesk(t, bin), setting{theme: "dark", scale: 1})
	operator, agent := d.newOperator(), fmt.Sprint("bot", os.Getpid())
	account := operator.willConnect(agent)
	d.agent.manage()
	d.startCameras()

	began := time.Now()
	d.Agent = d.start(d.agent, operator.command(operator.program(), "--camera", d.Path("phone.png")), "")
	d.agent.sees("Welcome to Pulse QR")
	d.agent.xdotool("getactivewindow", "windowsize", 864, 480)
	d.setUpWorkstation(operator.home)
	d.setUpPhone()
	d.pair()
	d.grant("Grant this ticket?")

	d.agent.click("Add a route…")
	d.agent.click("Pay a supplier")
	d.agent.sees("POST to api.example.org")
	d.agent.xdotool("type", provider.URL+"/payments\t\t"+bank.Token)
	d.agent.sees("POST to 127.0.0.1")
	d.agent.save("route")
	d.agent.press("Return")

	d.agent.click("Connect an AI agent…")
	d.agent.sees("It may ask for")
	d.agent.enter(agent)
	d.grant("Grant this ticket?")
	d.agent.clickAt(d.agent.sees("Copy the configuration"))
	d.agent.sees("Copied.")
	d.agent.save("configuration")

	server := d.agent.pastedServer()
	client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil)
	session, err := client.Connect(t.Context(),
		&mcp.CommandTransport{Command: operator.command(server[0], server[1:]...)}, nil)
	must(t, err)
	defer session.Close()
	d.agent.sees("Ask it for something")
	d.agent.save("connected")

	answered := make(chan string, 1)
	go func() {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "request_payment", Arguments: map[string]any{"to": "Northwind", "amount": "42.50"},
		})
		answer, _ := json.Marshal(result)
		answered <- fmt.Sprint(string(answer), err)
	}()
	d.phone.sees("42.50 EUR")
	d.save("real-request")
	d.slide("Slide to approve")
	if answer := <-answered; !strings.Contains(answer, "ALLOW") || provider.Paid() != "Northwind" {
		t.Fatalf("the provider paid %q, and the agent heard %s", provider.Paid(), answer)
	}
	t.Logf("from launch to an agent's first real act: %.0f s", time.Since(began).Seconds())

	// The same configuration serves an agent that is started as the account itself.
	d.run("sudo", append([]string{"-u", account.User(), "--"}, server...)...)
	if operator.command("sudo", "-n", "-u", account.User(), server[5], "key").Run() == nil {
		t.Error("the operator's rule allows more than the MCP server")
	}
}

// setUpWorkstation chooses a passphrase, saves the recovery key in home, and types it back.
func (d *desk) setUpWorkstation(home string) {
	d.agent.sees("Welcome to Pulse QR")
	d.agent.enter(apps.Passphrase, apps.Passphrase)
	d.agent.click("Save to a file…")
	d.agent.sees("Save the recovery key")
	d.agent.press("Return")
	d.agent.sees("Saved to")
	d.agent.save("0-recovery-key")
	saved, err := os.ReadFile(filepath.Join(home, "pulse-qr-recovery-key.txt"))
	must(d.t, err)
	d.agent.press("Return")
	d.agent.sees("Type the recovery key")
	d.agent.enter(regexp.MustCompile(`recovery-\S+`).FindString(string(saved)))
}

// manage starts a real window manager.
func (d *display) manage() {
	manager := exec.Command("openbox", "--sm-disable", "--startup", "touch ready")
	manager.Dir = d.t.TempDir()
	manager.Env = []string{"DISPLAY=" + d.name, "HOME=" + manager.Dir, "PATH=" + os.Getenv("PATH")}
	apps.Start(d.t, manager)
	d.until("the window manager", func() bool {
		_, err := os.Stat(filepath.Join(manager.Dir, "ready"))
		return err == nil
	})
}

func (d *display) until(what string, done func() bool) {
	d.t.Helper()
	for began := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > patience {
			d.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// loses waits for words to leave the screen.
func (d *display) loses(words string) {
	d.t.Helper()
	d.await("the end of "+words, func(shot *image.Gray) bool {
		_, found := find(shot, words, d.scale)
		return !found
	})
}

// pastedServer reads the clipboard as an MCP client would its configuration, and returns the command line.
func (d *display) pastedServer() []string {
	pasted, err := exec.Command("xclip", "-display", d.name, "-selection", "clipboard", "-out").Output()
	must(d.t, err)
	var configuration struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	must(d.t, json.Unmarshal(pasted, &configuration))
	server := configuration.MCPServers["pulse-qr"]
	return append([]string{server.Command}, server.Args...)
}
