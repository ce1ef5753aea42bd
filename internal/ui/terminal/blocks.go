package terminal

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const noBlocksHint = "This tmux or screen is not in UTF-8, so it cannot draw the code. " +
	"Attach with tmux -u or screen -U, or set LANG=C.UTF-8 before you start it."

// lacksBlocks reports whether a multiplexer will turn the code's half blocks into underscores.
var lacksBlocks = sync.OnceValue(func() bool {
	if os.Getenv("TMUX") != "" {
		// It is tmux's client that decides, and its locale need not be ours.
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		answer, _ := exec.CommandContext(ctx, "tmux", "display-message", "-p", "#{client_utf8}").Output()
		if isUTF8 := strings.TrimSpace(string(answer)); isUTF8 != "" {
			return isUTF8 == "0"
		}
	}
	kind := os.Getenv("TERM")
	locale := strings.ToUpper(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	return (os.Getenv("TMUX") != "" || strings.HasPrefix(kind, "tmux") || strings.HasPrefix(kind, "screen")) &&
		!strings.Contains(strings.ReplaceAll(locale, "-", ""), "UTF8")
})
