//go:build linux && cgo

// Command app is the process whose memory and processor time bench/link measures: the real
// workstation in its real window, with an act waiting, and a recorded clip for a camera.
//
//	app CLIP DURATION
//
// It prints a clip.Usage as JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"regexp"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pulse-qr/pulse-qr/bench/link/clip"
	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/ui/workstationui"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/diskstore"
)

var (
	mapping = regexp.MustCompile(`(?m)^[0-9a-f]+-.*\n(?:[A-Z].*\n)*?Rss: +(\d+) kB\n` +
		`(?:[A-Z].*\n)*?Anonymous: +(\d+) kB`)
	// Without a graphics card, Mesa draws with these libraries inside the process.
	softwareRenderer = regexp.MustCompile(`libLLVM|libgallium|swrast`)
)

func memory() (m clip.Memory) {
	smaps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		log.Fatal(err)
	}
	bytesOf := func(kibibytes []byte) int64 {
		n, _ := strconv.ParseInt(string(kibibytes), 10, 64) // the pattern admits only digits
		return n << 10
	}
	for _, match := range mapping.FindAllSubmatch(smaps, -1) {
		m.Resident += bytesOf(match[1])
		m.Anonymous += bytesOf(match[2])
		if softwareRenderer.Match(match[0]) {
			m.Renderer += bytesOf(match[1])
		}
	}
	return m
}

func processTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func run(clipPath string, span time.Duration) (usage clip.Usage, err error) {
	dir, err := os.MkdirTemp("", "bench-link-app")
	if err != nil {
		return usage, err
	}
	defer os.RemoveAll(dir)
	paired, err := rig.New(dir, rig.Options{})
	if err != nil {
		return usage, err
	}
	if err := errors.Join(paired.Pair(), paired.Grant(nil), paired.Close()); err != nil {
		return usage, err
	}
	w, err := diskstore.OpenWorkstation(paired.Workstation.Dir(), workstation.Config{
		OpenCamera: func(string) (camera.Source, error) { return clip.Open(clipPath, &usage) },
		// Pairing ran ahead of the real clock, and the gate refuses to go back.
		Clock: func() time.Time { return time.Now().Add(time.Minute) },
	})
	if err != nil {
		return usage, err
	}
	defer w.Close()
	if err := w.Unlock(paired.RecoveryKey); err != nil {
		return usage, err
	}

	ctx, stop := context.WithTimeout(context.Background(), span)
	defer stop()
	var running sync.WaitGroup
	running.Go(func() { w.Run(ctx) })
	running.Go(func() {
		for ctx.Err() == nil {
			w.Request(ctx, rig.NewAsk(paired.Delegate, "pay", "to=José", "amount=1"))
		}
	})
	running.Go(func() {
		for tick := time.Tick(time.Second); ctx.Err() == nil; <-tick {
			usage.Memory = append(usage.Memory, memory())
		}
	})
	before := processTime()
	err = workstationui.Run(ctx, w)
	usage.Process = processTime() - before
	stop()
	running.Wait()
	return usage, err
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal(`run this with "make bench-link"`)
	}
	span, err := time.ParseDuration(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	usage, err := run(os.Args[1], span)
	err = errors.Join(err, json.NewEncoder(os.Stdout).Encode(usage))
	if err != nil {
		log.Fatal(err)
	}
}
