//go:build linux

package faults

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

// binaries builds both commands once, without their windows.
var binaries = sync.OnceValue(func() string {
	check(apps.Build(scratch()))
	return scratch()
})

// keyFile is a phone's key store that leaves its secret where --passphrase-file can read it.
type keyFile string

func (path keyFile) Seal(_ context.Context, secret []byte) ([]byte, error) {
	return secret, os.WriteFile(string(path), secret, 0o600)
}
func (keyFile) Unseal(_ context.Context, sealed []byte) ([]byte, error) { return sealed, nil }

// live is a site whose folders are handed to the real commands, which see each other only through PNG files.
type live struct {
	*site
	client client.Client
	// wrapper, if set, goes before each command.
	wrapper []string
	// approved holds the ids for which the owner typed approve. The owner denies those that end in 7.
	approved sync.Map
	// acknowledged gets a value when the phone reports that a revoke was acknowledged.
	acknowledged chan struct{}
}

func newLive(t *testing.T) *live {
	binaries()
	options := siteOptions{dir: shortFolder(t)}
	options.Phone.KeyStore = keyFile(filepath.Join(options.dir, "phone.key"))
	l := &live{site: newSite(t, options), acknowledged: make(chan struct{}, 1)}
	l.client = client.Client{Key: l.Delegate, Socket: l.path("gate.sock")}
	check(os.WriteFile(l.path("workstation.key"), []byte(l.RecoveryKey), 0o600))
	check(l.Workstation.AllowSameUser(true, l.RecoveryKey))
	check(l.Close())
	return l
}

func (l *live) path(name string) string { return filepath.Join(l.dir, name) }

func (l *live) command(name string, args ...string) *exec.Cmd {
	words := append(append(l.wrapper[:len(l.wrapper):len(l.wrapper)], filepath.Join(binaries(), name)), args...)
	command := exec.Command(words[0], words[1:]...)
	command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+l.dir, "PULSE_QR_SOCKET="+l.client.Socket)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return command
}

// app is the command that runs "workstation" or "phone".
func (l *live) app(name string) *exec.Cmd {
	flags := func(other string) []string {
		return []string{
			"--terminal", "--state", l.path(name), "--passphrase-file", l.path(name + ".key"),
			"--screen", l.path(name + ".png"), "--camera", l.path(other + ".png"),
		}
	}
	if name == "phone" {
		return l.command("pulse-qr-phone", flags("workstation")...)
	}
	return l.command("pulse-qr-agent", append([]string{"run"}, flags("phone")...)...)
}

type process struct {
	keyboard io.Writer
	// kill returns once the process is gone. It fails the test if it had ended by itself.
	kill func()
}

func (l *live) start(name string) process {
	command := l.app(name)
	var complaints strings.Builder
	command.Stderr = &complaints
	keyboard, screen := must(command.StdinPipe()), must(command.StdoutPipe())
	check(command.Start())
	var watching sync.WaitGroup
	watching.Go(func() { l.own(name, screen, keyboard) })
	kill := sync.OnceFunc(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		watching.Wait()
		if err := command.Wait(); command.ProcessState.Exited() {
			l.t.Errorf("the %s ended by itself: %v: %s", name, err, &complaints)
		}
	})
	l.t.Cleanup(kill)
	return process{keyboard, kill}
}

// own plays the owner: it reads the phone's terminal and types the answers.
func (l *live) own(name string, screen io.Reader, keyboard io.Writer) {
	for lines := bufio.NewScanner(screen); lines.Scan(); {
		line := lines.Text()
		switch id, isAct := strings.CutPrefix(line, "  Id: "); {
		case name != "phone":
		case isAct && strings.HasSuffix(id, "7"):
			fmt.Fprintln(keyboard, "deny")
		case isAct:
			l.approved.Store(id, true)
			fmt.Fprintln(keyboard, "approve")
		case strings.HasPrefix(line, "Receipt from"), strings.HasPrefix(line, "You approved this, and"),
			strings.HasSuffix(line, "no longer waits for this request."):
			// A second "done" for one act can land on the next, which "again" brings back.
			fmt.Fprintln(keyboard, "done\nagain")
		case strings.HasPrefix(line, "Revoked, and acknowledged"):
			select {
			case l.acknowledged <- struct{}{}:
			default:
			}
		}
	}
}

const patience = time.Minute

// request asks for a count, and again under the same id for as long as no gate gives the outcome.
func (l *live) request(id string, progress func(client.Stage)) client.Result {
	ctx, cancel := context.WithTimeout(l.t.Context(), patience)
	defer cancel()
	for ; ; time.Sleep(5 * time.Millisecond) {
		result, _ := l.client.Request(ctx, client.Request{
			Route:    "count",
			ID:       id,
			Values:   map[string]string{"id": id, "amount": "1"},
			Progress: progress,
		})
		if result.Receipt != 0 || ctx.Err() != nil {
			return result
		}
	}
}

func TestASecondProcessOnAFolderIsRefused(t *testing.T) {
	t.Parallel()
	l := newLive(t)
	l.start("workstation")
	l.start("phone")
	for i, name := range []string{"workstation", "phone", ""} {
		if result := l.request(fmt.Sprint(i), nil); result.State != client.Allow {
			t.Fatalf("%+v", result)
		}
		if name == "" {
			break
		}
		l.wrapper = []string{"timeout", "60"}
		output, err := l.app(name).CombinedOutput()
		if err == nil || !strings.Contains(string(output), "already using this state folder") {
			t.Fatalf("a second %s: %v: %s", name, err, output)
		}
		count("second processes", 1)
	}
}

func TestNeitherAppOpensAnIPSocket(t *testing.T) {
	t.Parallel()
	if exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("needs strace, and leave to use it")
	}
	l := newLive(t)
	l.wrapper = []string{
		"strace", "--follow-forks", "--output-separately", "--output", l.path("trace"), "--trace", "%network,execve",
	}
	workstation, phone := l.start("workstation"), l.start("phone")
	if result := l.request("1", nil); result.State != client.Allow {
		t.Fatalf("%+v", result)
	}
	for _, args := range [][]string{{"status"}, {"log", "verify"}} {
		command := l.command("pulse-qr-agent", append(args, "--state", l.path("workstation"))...)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	workstation.kill()
	phone.kill()

	var trace []byte
	for _, file := range must(filepath.Glob(l.path("trace.*"))) {
		trace = append(trace, must(os.ReadFile(file))...)
	}
	sockets := regexp.MustCompile(`(?m)^socket(pair)?\(\w+`).FindAll(trace, -1)
	if len(sockets) == 0 || !strings.Contains(string(trace), "pulse-qr-phone") {
		t.Fatal("strace did not see both apps")
	}
	for _, call := range sockets {
		if !strings.HasSuffix(string(call), "(AF_UNIX") {
			t.Errorf("an app called %s)", call)
		}
	}
	count("traced Unix sockets", len(sockets))
}
