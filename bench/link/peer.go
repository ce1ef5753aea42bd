package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/bench/zxing"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

//go:embed bcur.js
var bcurScript string

// setting is a fragment size and frame rate that a wallet ships with.
type setting struct{ fragment, rate int }

func (s setting) String() string { return fmt.Sprintf("%d B, %d fps", s.fragment, s.rate) }

// Keystone, Sparrow, Sparrow at low density, and SeedSigner.
var settings = []setting{{400, 10}, {400, 5}, {80, 5}, {30, 6}}

const (
	// peerPatience is when a race is given up: three times a pulse's life.
	peerPatience = 15 * time.Second
	// A setting is dropped if it has read no code, on any seed, after this long.
	peerHopeless = time.Second
)

// peer is BC-UR under Node, read by zxing-cpp.
type peer struct {
	scanner *zxing.Reader
	node    *exec.Cmd
	input   io.WriteCloser
	answers *json.Decoder
}

// exchange is both a request to bcur.js and its answer.
type exchange struct {
	Message  []byte   `json:"message,omitempty"`
	Fragment int      `json:"fragment,omitempty"`
	Count    int      `json:"count,omitempty"`
	Parts    []string `json:"parts,omitempty"`
	Need     int      `json:"need,omitempty"`
}

func startPeer(python, bcurFolder string) (*peer, error) {
	p := &peer{node: exec.Command("node", "-e", bcurScript)}
	p.node.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(bcurFolder, "node_modules"))
	p.node.Stderr = os.Stderr
	input, inputErr := p.node.StdinPipe()
	output, outputErr := p.node.StdoutPipe()
	err := errors.Join(inputErr, outputErr, p.node.Start())
	if err != nil {
		return nil, fmt.Errorf("starting BC-UR: %w", err)
	}
	p.input, p.answers = input, json.NewDecoder(output)
	p.scanner, err = zxing.Start(python)
	return p, err
}

func (p *peer) close() error { return errors.Join(p.scanner.Close(), p.input.Close(), p.node.Wait()) }

func (p *peer) ask(request exchange) (answer exchange, err error) {
	err = json.NewEncoder(p.input).Encode(request)
	if err == nil {
		err = p.answers.Decode(&answer)
	}
	if err != nil {
		err = fmt.Errorf("BC-UR stopped: %w", err)
	}
	return answer, err
}

// entrant is one setting's stream of parts, and its trials.
type entrant struct {
	setting
	peer    *peer
	message []byte
	parts   []string
	need    int

	trials []*trial
	reads  int
}

// urLink is one trial's receiver of an entrant's parts.
type urLink struct {
	*entrant
	seen []string
}

func (l *urLink) showing(at time.Duration) qrwire.Frame {
	return qrwire.Frame{Text: l.parts[at*time.Duration(l.rate)/time.Second], Level: qrwire.LevelL}
}

// scanFrame charges the peer for scanning only, and not for decoding UR.
func (l *urLink) scanFrame(frame *image.Gray, _ time.Duration) (work time.Duration, done bool, err error) {
	texts, work, err := l.peer.scanner.Read(frame)
	before := len(l.seen)
	for _, text := range texts {
		if slices.Contains(l.parts, text) && !slices.Contains(l.seen, text) {
			l.seen = append(l.seen, text)
			l.reads++
		}
	}
	if err != nil || len(l.seen) == before || len(l.seen) < l.need {
		return work, false, err
	}
	answer, err := l.peer.ask(exchange{Parts: l.seen})
	return work, bytes.Equal(answer.Message, l.message), err
}

// race returns the setting with the best median time from aiming the camera to having message,
// and that median. The settings advance together, so none is filmed for longer than it
// takes the best to finish on half the seeds.
func (p *peer) race(
	message []byte, profile optics.Profile, seeds []uint64,
) (best setting, median time.Duration, err error) {
	var entrants []*entrant
	for _, s := range settings {
		count := s.rate*int((aimWithin+peerPatience)/time.Second) + 1
		stream, err := p.ask(exchange{Message: message, Fragment: s.fragment, Count: count})
		if err != nil {
			return best, never, err
		}
		entrants = append(entrants,
			&entrant{setting: s, peer: p, message: message, parts: stream.Parts, need: stream.Need})
	}
	const stride = 100 * time.Millisecond
	median = never
	for limit := stride; median == never && limit <= peerPatience; limit += stride {
		for _, e := range entrants {
			its, err := e.medianBy(limit, profile, seeds)
			if err != nil {
				return best, never, err
			}
			if its < median {
				best, median = e.setting, its
			}
		}
	}
	return best, median, nil
}

func (e *entrant) medianBy(limit time.Duration, profile optics.Profile, seeds []uint64) (time.Duration, error) {
	if lastPartShown := time.Duration(e.need-2) * time.Second / time.Duration(e.rate); limit < lastPartShown {
		return never, nil
	}
	for _, seed := range seeds[len(e.trials):] {
		e.trials = append(e.trials, newTrial(&urLink{entrant: e}, profile, seed, aimOf(seed)))
	}
	for _, until := range []time.Duration{min(limit, peerHopeless), limit} {
		for i, t := range e.trials {
			if err := t.runUntil(aimOf(seeds[i]) + until); err != nil {
				return never, err
			}
		}
		if e.reads == 0 {
			break
		}
	}
	var finished times
	for i, t := range e.trials {
		took := never
		if t.finished != never {
			took = t.finished - aimOf(seeds[i])
		}
		finished = append(finished, took)
	}
	return finished.median(), nil
}
