// Package ui tests both apps as their users meet them: real windows, each on an
// X server of its own, worked by clicks and keys. Each app's camera is a stream
// of screenshots of the other's window, and nothing else passes between them.
//
// The tests need the build tag ui, and the programs that "make test-ui" builds.
package ui
