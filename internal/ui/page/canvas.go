package page

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Event is a tap or the like, on the element that had this name when it was drawn.
type Event struct{ Name, Value string }

// Canvas remembers what was drawn last. The zero Canvas is empty.
type Canvas struct {
	handlers handlers
	lazy     map[string]handlers // by the name of each Lazy element
}

type handlers map[string]func(string)

// Encode returns a tree as draw.js takes it. Every result must be drawn, in order.
func (c *Canvas) Encode(root Node) ([]byte, error) {
	next := Canvas{handlers{}, map[string]handlers{}}
	root = next.name(root, "", c.lazy)
	*c = next
	return json.Marshal(root, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// Handle runs an event. It drops one whose element is gone: that was meant for another screen.
func (c *Canvas) Handle(event Event) {
	if handle := c.handlers[event.Name]; handle != nil {
		handle(event.Value)
	}
}

// name gives each element that has a handler a name of every place and key above it.
func (c *Canvas) name(n Node, path string, drawn map[string]handlers) Node {
	if n.Tag == "" {
		return n
	}
	path += n.Tag + n.Key
	if _, disabled := n.Attributes["disabled"]; n.handle != nil && !disabled {
		c.handlers[path], n = n.handle, n.With("data-on", path)
	}
	if n.fill == nil {
		n.Children = c.nameAll(slices.Clone(n.Children), path, drawn)
		return n
	}
	inner := Canvas{handlers{}, map[string]handlers{}}
	if kept, same := drawn[path]; same {
		inner.handlers, n.Same = kept, true
	} else {
		n.Children = inner.nameAll(n.fill(), path, nil)
	}
	c.lazy[path] = inner.handlers
	maps.Copy(c.handlers, inner.handlers)
	return n
}

func (c *Canvas) nameAll(nodes []Node, path string, drawn map[string]handlers) []Node {
	for i, node := range nodes {
		nodes[i] = c.name(node, path+"/"+strconv.Itoa(i), drawn)
	}
	return nodes
}
