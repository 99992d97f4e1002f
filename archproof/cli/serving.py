"""What `serve` and `mcp` share: which folders and git hosts a request may reach."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from archproof import settings
from archproof.engine.host import Host
from archproof.engine.repositories import existing_folder
from archproof.engine.roots import project_root


def add_reach_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--root",
        action="append",
        metavar="DIR",
        help="a folder that requests may read; repeatable (default: ARCHPROOF_ROOTS, else the"
        " current project and the folders that are registered at start)",
    )
    parser.add_argument(
        "--git-host",
        action="append",
        metavar="HOST",
        help="a host that may be cloned from; repeatable (default: ARCHPROOF_GIT_HOSTS, else none)",
    )


def serving_host(arguments: Namespace) -> Host:
    host = Host.local(Path.cwd())._replace(isolates_jobs=True)
    named = arguments.root or settings.listed("ARCHPROOF_ROOTS", os.pathsep)
    roots = [existing_folder(host, each) for each in named] or _default_roots(host)
    if not any(project_root(Path.cwd()).is_relative_to(root) for root in roots):
        # An MCP client starts its servers anywhere, so one root stands in for the current folder.
        host = host._replace(cwd=roots[0] if len(named) == 1 else None)
    git_hosts = arguments.git_host or settings.listed("ARCHPROOF_GIT_HOSTS")
    return host._replace(roots=tuple(roots), git_hosts={each.lower() for each in git_hosts})


def _default_roots(host: Host) -> list[Path]:
    here = project_root(Path.cwd())
    is_too_wide = Path(os.path.realpath(Path.home())).is_relative_to(here)
    registered = [
        Path(registration.root)
        for registration in host.store().registrations()
        if registration.url is None
    ]
    return registered if is_too_wide else [here, *registered]
