"""The operations over HTTP and MCP. `dispatch`, `mcp_server` and `tokens` need no server extra."""
