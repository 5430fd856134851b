"""The MCP server, and the register of those that run. Only `server` and `probe` load the slow SDK."""
