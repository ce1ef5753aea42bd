// Package child runs an act in a process of its own: this same program, started
// again under a hidden command. That process holds the act to its timeout even
// if the gate dies, and is the only one that may open a network connection.
//
// A kind of route calls [Define] once, and [Task.Prepare] for each act.
package child

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"
)

// hiddenCommand is the only argument of a child.
const hiddenCommand = "--supervise-act"

// An order goes from the gate to the child: first one with a task, then one
// that says Go, and perhaps one that says Stop. Secrets travel in Setup, and so
// are in neither the child's arguments nor its environment.
type order struct {
	Task    string
	Setup   []byte
	Timeout time.Duration
	Marker  string

	Go, Stop bool
	Refusal  string // in place of Go, for a line of a batch
}

// A report goes from the child to the gate. The first answers the task, and the second answers Go.
type report struct {
	Error          string
	Group          int // of the program that has started, if any
	Output, Errors []byte
	Line           *lineNews
	Ending         *ending
}

// process is the gate's end of a child.
type process struct {
	input   io.Closer
	output  io.Closer
	orders  *gob.Encoder
	reports *gob.Decoder
	cmd     *exec.Cmd
}

func start() (*process, error) {
	path, err := ownProgram()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: path, Args: []string{"pulse-qr-act", hiddenCommand}, Env: childEnv(), SysProcAttr: OwnSession(),
	}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &process{input, output, gob.NewEncoder(input), gob.NewDecoder(output), cmd}, nil
}

// errGone means that the child did not answer.
var errGone = errors.New("the process that supervises the act has gone")

// ask sends an order, and returns its answer.
func (p *process) ask(o order) (answer report, err error) {
	switch {
	case p.orders.Encode(o) != nil, p.reports.Decode(&answer) != nil:
		return answer, errGone
	case answer.Error != "":
		return answer, errors.New(answer.Error)
	}
	return answer, nil
}

// release lets the child go. One that was never told to go exits, and any other sees its act out.
func (p *process) release() {
	p.input.Close()
	p.output.Close()
	go p.cmd.Wait() //nolint:errcheck // only collects the process
}

// spare is a child that has started and waits for a task. It holds no secret, and exits with the gate.
var spare struct {
	sync.Mutex
	process *process
}

// Warm has a child ready for the next act, so that an approval need not wait for one to start.
func Warm() {
	go func() {
		spare.Lock()
		defer spare.Unlock()
		if spare.process == nil {
			spare.process, _ = start() // the act itself tries again, and reports why not
		}
	}()
}

func takeSpare() *process {
	spare.Lock()
	defer spare.Unlock()
	taken := spare.process
	spare.process = nil
	return taken
}

// assign gives a task to the spare child or else a new one, and waits until it is prepared.
func assign(task order) (*process, error) {
	if p := takeSpare(); p != nil {
		if err := p.prepare(task); !errors.Is(err, errGone) {
			return p, err
		}
	}
	p, err := start()
	if err != nil {
		return nil, fmt.Errorf("cannot start the process that supervises the act: %w", err)
	}
	return p, p.prepare(task)
}

// prepare releases the child if it fails.
func (p *process) prepare(task order) error {
	const startUp = 30 * time.Second
	patience, cancel := context.WithTimeout(context.Background(), task.Timeout+startUp)
	defer cancel()
	defer context.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() })()
	_, err := p.ask(task)
	if err != nil {
		p.release()
	}
	return err
}
