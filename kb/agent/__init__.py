"""kb for coding agents: hooks, and an MCP server."""
