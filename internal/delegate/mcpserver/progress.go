package mcpserver

import (
	"strings"
	"sync"
)

// news is what an act has printed since the last notice of progress. The result has the output
// again, so if more comes than a notice should hold, only the latest is kept.
type news struct {
	mu      sync.Mutex
	text    []byte
	skipped bool
}

func (n *news) Write(output []byte) (int, error) {
	const most = 4 << 10
	n.mu.Lock()
	defer n.mu.Unlock()
	n.text = append(n.text, output...)
	if len(n.text) > most {
		n.text, n.skipped = between(n.text, len(n.text)-most, len(n.text)), true
	}
	return len(output), nil
}

func (n *news) take() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	text := strings.ToValidUTF8(string(n.text), "\uFFFD")
	if n.skipped {
		text = "…" + text
	}
	n.text, n.skipped = nil, false
	return text
}
