# ctxroute's config for this project. Every key is optional.
# Docs go in docs/, those for MCP servers in docs/mcp/, and those for every session in docs/session/.

# When a doc that has been delivered comes again: smart, once or dumb.
# mode: smart
