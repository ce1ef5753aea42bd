package route

// ToolGuard is a kind that stands in front of another MCP server's tool, which delegates see as that server gave it.
type ToolGuard interface {
	// Tool returns the tool's name and the JSON Schema of its arguments.
	Tool() (name string, schema []byte)
}
