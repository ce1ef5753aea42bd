//go:build !linux

package desktop

import (
	"iter"
	"time"
)

// HasSession reports whether there is a desktop session, which may get a tray at any time.
func HasSession() bool { return true }

// HasTray reports whether something shows tray icons now.
func HasTray() bool { return true }

// Notify passes texts to send. These systems give Fyne no way to take one back, so it sends few.
func Notify(title string, texts iter.Seq[string], send func(title, text string)) {
	const quiet = 10 * time.Minute
	var last time.Time
	for text := range texts {
		if text != "" && time.Since(last) > quiet {
			last = time.Now()
			send(title, text)
		}
	}
}
