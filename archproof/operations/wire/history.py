"""Pages of a store's records, newest first."""

from pydantic import Field

from archproof.engine.context import RequestContext
from archproof.engine.repositories import require_registered
from archproof.operations.wire.paging import PagedRequest, cursor_at
from archproof.operations.wire.targets import Name
from archproof.store.records import R


class HistoryRequest(PagedRequest):
    repo_id: Name | None = Field(None, description="By default, every repository.")

    def newest(
        self, context: RequestContext, kind: type[R], tag: str | None = None
    ) -> tuple[list[R], str | None]:
        if self.repo_id:
            context.caller.require_visible(self.repo_id)
        (before,) = self.position(str) or (None,)
        store, records = context.services.store(), list[R]()
        while len(records) <= self.limit:
            more = store.find(kind, self.repo_id, tag, before, self.limit + 1)
            records += [record for record in more if context.caller.may_see(record.repo_id)]
            if len(more) <= self.limit:
                break
            before = more[-1].key
        # A misspelt id must not read as a clean history.
        if self.repo_id and not records and not store.find(kind, self.repo_id, limit=1):
            require_registered(context, self.repo_id)
        page = records[: self.limit]
        return page, cursor_at(page[-1].key) if len(records) > len(page) else None
