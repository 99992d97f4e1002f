"""Records as nodes."""

from archproof.model.snapshots import digest_of
from archproof.store.fields import LONGEST_INDEXED
from archproof.store.neo4j import seals
from archproof.store.neo4j.connection import Run
from archproof.store.records import KINDS, R, Record, Registration, properties_of, record_from


def indexed_key(kind: type, key: str, group: str | None = None) -> str:
    """A value that ends in the key, so that one range of an index is a group in key order."""
    short = key if len(key) <= LONGEST_INDEXED else key[:LONGEST_INDEXED] + digest_of(key)
    return ":".join([KINDS[kind], *([] if group is None else [digest_of(group)]), short])


def get_record(run: Run, kind: type[R], key: str) -> R | None:
    rows = seals.read_whole(
        lambda: [row[0] for row in run("records/get", uid=indexed_key(kind, key))]
    )
    return record_from(kind, rows[0]) if rows else None


def put_record(run: Run, record: Record) -> None:
    kind, key = type(record), record.key
    properties = {
        **properties_of(record),
        "uid": indexed_key(kind, key),
        "by_repository": indexed_key(kind, key, record.repo_id),
        "by_tag": record.tag and indexed_key(kind, key, record.tag),
    }
    repository = indexed_key(Registration, record.repo_id)
    run(
        "records/put", label=KINDS[kind], properties=seals.sealed(properties), repository=repository
    )
