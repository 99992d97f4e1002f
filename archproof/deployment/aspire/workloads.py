"""The workloads of a repository's Aspire hosts."""

import re
from collections.abc import Iterator

from archproof.deployment.builds import Planned
from archproof.deployment.files import Files
from archproof.model.folders import parent

_CREATES_A_HOST = re.compile(r"\bDistributedApplication\s*\.\s*CreateBuilder\b")


def aspire_workloads(files: Files) -> Iterator[Planned]:
    for path in files.named(r"(?i)(?:Program|AppHost)\.cs"):
        if _CREATES_A_HOST.search(files.text(path) or ""):
            from archproof.deployment.aspire.host import Host

            for resource in Host(files, path).run():
                yield resource.planned(f"aspire {parent(path)}")
