"""The operations over HTTP and MCP. `callers`, `mcp_server` and `tokens` need no server extra."""
