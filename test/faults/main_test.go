package faults

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
)

var (
	full = flag.Bool("full", false, "run everything at full size")
	seed = flag.Uint64("seed", 1, "seed of the random choices")

	check = gatetest.Check
)

func must[T any](value T, err error) T { return gatetest.Must(value, err) }

// size picks between the quick slice and the full run.
func size[T any](quick, whole T) T {
	if *full {
		return whole
	}
	return quick
}

func random(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

var (
	countsLock sync.Mutex
	counts     = map[string]int{}
)

// count adds to the closing line. Call it for work that is done, not for work that is planned.
func count(what string, n int) {
	countsLock.Lock()
	defer countsLock.Unlock()
	counts[what] += n
}

// scratch is a folder that all the tests share.
var scratch = sync.OnceValue(func() string { return must(os.MkdirTemp("", "faults")) })

const rerunVariable = "PULSE_QR_TEST_RERUN"

func isRerun() bool { return os.Getenv(rerunVariable) != "" }

// rerun runs this one test again, in a process of its own under a wrapping command.
func rerun(t *testing.T, wrapper ...string) {
	again := exec.Command(wrapper[0],
		append(wrapper[1:], os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-full=", *full))...)
	again.Env = append(os.Environ(), rerunVariable+"=1")
	output, err := again.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Fatalf("%v: %s", err, output)
	}
	t.Logf("%s", output)
}

func TestMain(m *testing.M) {
	status := m.Run()
	check(os.RemoveAll(scratch()))
	if isRerun() {
		os.Exit(status)
	}
	var line []string
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		line = append(line, fmt.Sprint(counts[what], " ", what))
	}
	verdict := "no violation"
	if status != 0 {
		verdict = "FAILED"
	}
	fmt.Printf("faults, seed %d: %s; %s\n", *seed, strings.Join(line, ", "), verdict)
	os.Exit(status)
}
