// Package coredump keeps a process's memory, which holds keys and secrets, out of crash dumps.
package coredump

// Forbid turns core dumps off for this process and all that it starts. On
// Linux it also closes this process's memory to others of the same user.
func Forbid() error { return forbid() }
