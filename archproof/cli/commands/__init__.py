"""The subcommands. Each module has `configure(parser)` and `run(arguments) -> exit status`."""

# Only the one that is run is imported.
COMMANDS = {
    "check": "check the code against its architecture",
    "explain": "explain a violation and how to repair it",
    "baseline": "accept today's violations, so that only new ones fail",
    "waive": "make, list, renew or revoke a temporary exception",
    "index": "register a repository and store its facts",
    "call": "run any operation of the protocol, and print its JSON",
}

PASSED, VIOLATED, FAILED = 0, 1, 2
