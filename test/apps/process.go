package apps

import (
	"bytes"
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a program in the background. It is killed when its test ends.
type Process struct {
	Command *exec.Cmd
	Input   io.WriteCloser

	t     testing.TB
	ended chan struct{}
	heard int // how much of the output Says has passed

	mu     sync.Mutex
	output bytes.Buffer
}

// Start starts a command, with both its outputs kept as one.
func Start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Command: command, t: t, ended: make(chan struct{})}
	command.Stdout, command.Stderr = p, p
	var err error
	p.Input, err = command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.ended)
		_ = command.Wait() // Exits reads the state
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() && !command.ProcessState.Exited() {
			t.Logf("%v had said:\n%s", command.Args, p.Output())
		}
	})
	return p
}

func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

// Output is all that it has printed.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// Type sends it a line.
func (p *Process) Type(line string) {
	p.t.Helper()
	if _, err := io.WriteString(p.Input, line+"\n"); err != nil {
		p.t.Fatalf("%v\n%s", err, p.Output())
	}
}

// Says waits for text, past what earlier calls found.
func (p *Process) Says(text string) {
	p.t.Helper()
	for began := time.Now(); time.Since(began) < patience; time.Sleep(5 * time.Millisecond) {
		if at := strings.Index(p.Output()[p.heard:], text); at >= 0 {
			p.heard += at + len(text)
			return
		}
	}
	p.t.Fatalf("%v never said %q:\n%s", p.Command.Args, text, p.Output())
}

// Exits waits for it to end with this code, and returns its output.
func (p *Process) Exits(code int) string {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatalf("%v did not end:\n%s", p.Command.Args, p.Output())
	}
	if got := p.Command.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("%v ended with %d, not %d:\n%s", p.Command.Args, got, code, p.Output())
	}
	return p.Output()
}

// Kill ends it with no warning.
func (p *Process) Kill() { p.end(syscall.SIGKILL) }

// Quit asks it to end, and waits.
func (p *Process) Quit() { p.end(syscall.SIGTERM) }

func (p *Process) end(signal syscall.Signal) {
	_ = p.Command.Process.Signal(signal) // it may have ended already
	<-p.ended
}
