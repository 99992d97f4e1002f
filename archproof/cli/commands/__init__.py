"""The subcommands. Each module has `configure(parser)` and `run(arguments) -> exit status`."""

# Only the one that is run is imported.
COMMANDS = {
    "map": "show the services, what they use and who calls whom; needs no spec",
    "catalog": "compare a Backstage catalog with the code; needs no spec",
    "init": "draft a spec from the code, or from another tool's configuration",
    "check": "check the code against its architecture",
    "explain": "explain a violation and how to repair it",
    "fix": "repair a violation by an edit that is tried first, and show its diff",
    "baseline": "accept today's violations, so that only new ones fail",
    "waive": "make, list, renew or revoke a temporary exception",
    "doctor": "explain unowned files, idle rules and unreachable services",
    "graph": "draw the components, as Mermaid, DOT or SVG",
    "context": "write the rules as a section of AGENTS.md",
    "setup": "set the repository up for coding agents: MCP, the rules and a hook",
    "hook": "check an agent's edit; `setup` has the agents run it",
    "import": "write a contract from an OpenAPI or .proto file",
    "report": "write the organisation's review as one HTML file",
    "index": "register a repository and store its facts",
    "onboard": "index all repositories of an organisation, a folder or a list",
    "serve": "serve the protocol over HTTP and MCP, and the review pages",
    "mcp": "serve the protocol over MCP on standard input and output",
    "lsp": "serve an editor: violations as one types, repairs, and help with .ag files",
    "token": "make, list or revoke a server's tokens",
    "worker": "run the platform's indexing jobs and scans",
    "scheduler": "start the platform's scheduled scans",
    "backup": "export or import all that git cannot rebuild",
    "call": "run any operation of the protocol, and print its JSON",
}

PASSED, VIOLATED, FAILED, INTERRUPTED = 0, 1, 2, 130
