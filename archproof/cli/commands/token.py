"""archproof token."""

import sys
from argparse import ArgumentParser, Namespace

from archproof import settings
from archproof.api.tokens import Tokens
from archproof.cli.commands import PASSED
from archproof.cli.terminal import print_lines


def configure(parser: ArgumentParser) -> None:
    action = parser.add_subparsers(dest="action", required=True).add_parser
    add = action("create", help="make a token, and print it once").add_argument
    add("name", metavar="NAME", help="who holds it; the audit trail uses this name")
    add("--scope", choices=["read", "write", "admin"], default="read")
    add("--repo", action="append", metavar="ID", help="limit it to this repository; repeatable")
    action("list", help="list the tokens")
    action("revoke", help="delete a token").add_argument("name", metavar="NAME")


def run(arguments: Namespace) -> int:
    tokens = Tokens(settings.data_dir())
    if arguments.action == "create":
        print(tokens.create(arguments.name, arguments.scope, arguments.repo))
        print_lines([["Only its hash is stored, so it cannot be shown again."]], sys.stderr)
    elif arguments.action == "revoke":
        tokens.revoke(arguments.name)
        print_lines([[f"Revoked '{arguments.name}'."]])
    else:
        lines = [
            f"{token.name}  {token.scope}  {', '.join(token.repo_ids or ['all repositories'])}"
            f"  made {token.created_at}"
            for token in tokens.all()
        ]
        print_lines([line] for line in lines or ["There is no token."])
    return PASSED
