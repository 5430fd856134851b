"""Putting the read-only server, `recall mcp server`, in an MCP client's configuration."""
