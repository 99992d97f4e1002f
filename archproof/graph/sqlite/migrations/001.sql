CREATE TABLE repository (
    repo_id TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    url TEXT,
    ref TEXT
);

CREATE TABLE snapshot (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, so a reader cannot be handed another
    repo_id TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    extractor_version TEXT NOT NULL,
    policy_digest TEXT NOT NULL,
    components TEXT NOT NULL, -- JSON: each component with its declaration
    empty_components TEXT NOT NULL, -- JSON
    files INTEGER NOT NULL,
    facts INTEGER NOT NULL,
    indexed_at TEXT NOT NULL,
    UNIQUE (repo_id, commit_id, extractor_version, policy_digest)
);

CREATE TABLE current_snapshot (
    repo_id TEXT PRIMARY KEY,
    snapshot_id INTEGER NOT NULL REFERENCES snapshot
);

-- One version of a file with its facts. Snapshots share the versions that did not change.
CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    owners TEXT NOT NULL, -- JSON
    opaque INTEGER NOT NULL,
    status TEXT NOT NULL,
    gaps TEXT NOT NULL -- JSON
);

CREATE TABLE snapshot_file (
    snapshot_id INTEGER NOT NULL REFERENCES snapshot ON DELETE CASCADE,
    path TEXT NOT NULL,
    file_id INTEGER NOT NULL REFERENCES file,
    PRIMARY KEY (snapshot_id, path)
) WITHOUT ROWID;

CREATE INDEX snapshot_file_by_file ON snapshot_file (file_id);

CREATE TABLE fact (
    file_id INTEGER NOT NULL REFERENCES file ON DELETE CASCADE,
    position INTEGER NOT NULL,
    fact_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT,
    target TEXT,
    extractor TEXT NOT NULL,
    test INTEGER NOT NULL,
    raw TEXT NOT NULL, -- JSON: the extracted fact's fields, less those at their defaults
    PRIMARY KEY (file_id, position)
) WITHOUT ROWID;
