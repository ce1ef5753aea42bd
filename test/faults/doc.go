// Package faults checks the invariants of docs/invariants.md against the real
// code, under crashes, failing storage, a bad link and load.
//
// go test runs a quick, seeded slice. make test-faults passes -full, which runs
// it all, with the race detector. -seed picks another random run.
package faults
