"""Where each page is: a URL on a server, or a fragment in a report."""

import hashlib
from urllib.parse import urlencode

PREFIX = "/review"


class Served:
    is_served = True

    def to(self, page: str, **query: object) -> str | None:
        given = {key: value for key, value in query.items() if value is not None}
        return f"{PREFIX}/{page}" + (f"?{urlencode(given, safe='/:')}" if given else "")

    def line(self, repo_id: str, file: str, line: int) -> str | None:
        return f"{self.to('source', repo=repo_id, file=file)}#L{line}"


class InOneFile(Served):
    """Addresses in a report, which has pages only for repositories and contracts."""

    is_served = False

    def to(self, page: str, **query: object) -> str | None:
        if page not in ("repository", "contract"):
            return None
        return f"#{page}-{hashlib.sha256(str(query['id']).encode()).hexdigest()[:12]}"

    def line(self, repo_id: str, file: str, line: int) -> str | None:
        return None
