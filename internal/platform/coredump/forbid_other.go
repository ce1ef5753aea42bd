//go:build !linux && !darwin

package coredump

// On Windows, Go's runtime already keeps crashes from Windows Error Reporting.
func forbid() error { return nil }
