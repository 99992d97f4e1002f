"""Serves the operations over HTTP and MCP. Tokens and MCP on stdio need no server extra."""
