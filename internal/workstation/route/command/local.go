package command

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/provider"
)

var localTask = child.Define("exec here", prepareLocal)

// account is a user of this machine other than the gate's.
type account struct{ user.User }

var errOwnAccount = errors.New("a command never runs as the gate's own user, who can read its keys: name another")

func findAccount(name string) (account, error) {
	found, err := user.Lookup(name)
	switch {
	case err != nil:
		return account{}, fmt.Errorf("the workstation has no account %s", name)
	case found.Uid == strconv.Itoa(os.Geteuid()):
		return account{}, errOwnAccount
	}
	return account{*found}, nil
}

type localSetup struct {
	Account account
	Script  script
}

// local is a shell that has become the account, and waits for its script.
type local struct {
	shell
	script script
}

// prepareLocal waits for the shell's greeting, so that a refusal by sudo is never taken for the command's failure.
func prepareLocal(ctx context.Context, session *child.Session, setup localSetup) (child.Act, error) {
	cmd, err := setup.Account.shellCommand()
	if err != nil {
		return nil, err
	}
	early := route.NewCapture(nil)
	input, inputErr := cmd.StdinPipe()
	output, outputErr := newOutlet(&cmd.Stdout)
	errorText, errorsErr := newOutlet(&cmd.Stderr)
	if err := cmp.Or(inputErr, outputErr, errorsErr); err != nil {
		return nil, err
	}
	err = session.StartProgram(cmd)
	output.handOver()
	errorText.handOver()
	if err != nil {
		return nil, fmt.Errorf("cannot become %s: %w", setup.Account.Username, err)
	}
	connecting, cancel := provider.Connecting(ctx)
	defer cancel()
	deadline, _ := connecting.Deadline()
	_, _ = output.SetReadDeadline(deadline), errorText.SetReadDeadline(deadline)
	_, _ = io.WriteString(input, "id -u\n") // if it fails, no answer comes
	answer, _ := bufio.NewReader(output).ReadString('\n')
	if strings.TrimSpace(answer) != setup.Account.Uid {
		input.Close()
		_, _ = io.Copy(early, errorText)
		return nil, notAllowed(setup.Account, string(early.Redacted()))
	}
	output.forward(session.Output)
	errorText.forward(session.Errors)
	wait := func() (int, error) {
		// Unlike cmd.Wait, this leaves the input open for the watcher.
		state, err := cmd.Process.Wait()
		output.drain()
		errorText.drain()
		if err != nil {
			return -1, err
		}
		return state.ExitCode(), fmt.Errorf("the command ended with %s", state)
	}
	return &local{shell{input, wait}, setup.Script}, nil
}

func notAllowed(wanted account, said string) error {
	gate := "#" + strconv.Itoa(os.Geteuid())
	if me, err := user.Current(); err == nil {
		gate = me.Username
	}
	return fmt.Errorf("the gate cannot become %s (%s): it needs this line in sudoers: %s ALL=(%[1]s) NOPASSWD: /bin/sh",
		wanted.Username, cmp.Or(strings.TrimSpace(said), "no answer"), gate)
}

// Start leaves the script to Wait, since a write that fails may yet have arrived.
func (l *local) Start() error { return nil }

// Wait's victims are the shell's process group, which is the act's own.
func (l *local) Wait(ctx context.Context) route.Result { return l.run(ctx, l.script.text("0")) }

// outlet is a pipe from the shell, which is read first for the greeting and then for the act.
type outlet struct {
	*os.File
	inlet  *os.File
	copied chan struct{}
}

func newOutlet(stream *io.Writer) (*outlet, error) {
	reader, writer, err := os.Pipe()
	*stream = writer
	return &outlet{reader, writer, make(chan struct{})}, err
}

func (o *outlet) handOver() { o.inlet.Close() }

func (o *outlet) forward(to io.Writer) {
	_ = o.SetReadDeadline(time.Time{})
	go func() {
		defer close(o.copied)
		_, _ = io.Copy(to, o)
	}()
}

// drain waits only briefly, since a command may leave a process running that holds the pipe open.
func (o *outlet) drain() {
	select {
	case <-o.copied:
	case <-time.After(time.Second):
	}
}

// searchPath is for a gate that is root. Otherwise sudo sets its own.
const searchPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

func (a account) shellCommand() (*exec.Cmd, error) {
	cmd := &exec.Cmd{Path: "/bin/sh", Args: []string{"sh"}, Dir: "/", Env: []string{
		"PATH=" + searchPath, "LANG=C.UTF-8", "HOME=" + a.HomeDir, "USER=" + a.Username, "LOGNAME=" + a.Username,
	}}
	if os.Geteuid() == 0 {
		return cmd, a.become(cmd)
	}
	for _, sudo := range []string{"/usr/bin/sudo", "/usr/local/bin/sudo", "/run/wrappers/bin/sudo"} {
		if route.IsFile(sudo) {
			cmd.Path, cmd.Args = sudo, []string{"sudo", "-n", "-H", "-u", a.Username, "--", "/bin/sh"}
			return cmd, nil
		}
	}
	return nil, notAllowed(a, "sudo is not installed")
}
