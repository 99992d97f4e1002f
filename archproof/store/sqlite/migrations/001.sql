-- The registry, jobs, schedules, scans, waivers, baselines and the audit trail.
CREATE TABLE record (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    repo_id TEXT NOT NULL,
    tag TEXT,
    body TEXT NOT NULL, -- JSON: its fields
    PRIMARY KEY (kind, key)
);

CREATE INDEX record_by_repository ON record (kind, repo_id, key);

CREATE INDEX record_by_tag ON record (kind, tag, key) WHERE tag IS NOT NULL;

CREATE TABLE snapshot (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, so a reader cannot be handed another
    key TEXT NOT NULL UNIQUE,
    repo_id TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    extractor_version TEXT NOT NULL,
    policy_digest TEXT NOT NULL,
    components TEXT NOT NULL, -- JSON: each component with its declaration
    empty_components TEXT NOT NULL, -- JSON
    files INTEGER NOT NULL,
    facts INTEGER NOT NULL,
    used_at REAL NOT NULL
);

CREATE INDEX snapshot_by_repository ON snapshot (repo_id, used_at);

CREATE VIEW current_snapshot AS
    SELECT snapshot.id AS snapshot_id, snapshot.repo_id, commit_id
    FROM snapshot CROSS JOIN record ON kind = 'Repository' AND record.key = snapshot.repo_id
    WHERE json_extract(body, '$.snapshot') = snapshot.key;

CREATE TABLE contract (
    name TEXT NOT NULL,
    snapshot_id INTEGER NOT NULL REFERENCES snapshot ON DELETE CASCADE,
    declaration TEXT NOT NULL, -- JSON
    PRIMARY KEY (name, snapshot_id)
) WITHOUT ROWID;

CREATE INDEX contract_by_snapshot ON contract (snapshot_id);

-- One version of a file with its facts. Snapshots share the versions that did not change.
CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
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
    endpoint_key TEXT,
    PRIMARY KEY (file_id, position)
) WITHOUT ROWID;

CREATE INDEX fact_by_endpoint ON fact (endpoint_key) WHERE endpoint_key IS NOT NULL;
