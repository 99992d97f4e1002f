-- The stored map. Its version is unknown at first, so the first reader or writer links everything.
CREATE TABLE map_state (generation INTEGER NOT NULL, version TEXT);

INSERT INTO map_state VALUES (0, NULL);

-- The repositories that have changed since they were linked.
CREATE TABLE map_mark (
    repo_id TEXT PRIMARY KEY,
    changes INTEGER NOT NULL,
    generation INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE map_share (
    repo_id TEXT PRIMARY KEY,
    generation INTEGER NOT NULL, -- of the update that wrote it
    outlook TEXT NOT NULL, -- JSON
    map TEXT, -- JSON
    rest TEXT NOT NULL -- JSON
);

CREATE INDEX map_share_by_generation ON map_share (generation);

CREATE TABLE map_listing (
    name TEXT NOT NULL,
    repo_id TEXT NOT NULL,
    PRIMARY KEY (name, repo_id)
) WITHOUT ROWID;

CREATE TABLE map_edge (
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    kind TEXT NOT NULL,
    repo_id TEXT NOT NULL, -- whose share holds it
    target_repo_id TEXT,
    body TEXT NOT NULL, -- JSON
    PRIMARY KEY (source, target, kind, repo_id)
);

CREATE INDEX map_edge_by_target ON map_edge (target);

CREATE INDEX map_edge_by_target_repository ON map_edge (target_repo_id, kind);

CREATE INDEX repository_by_root ON record (json_extract(body, '$.root')) WHERE kind = 'Repository';

CREATE INDEX repository_by_spec ON record (json_extract(body, '$.spec_repo'))
    WHERE kind = 'Repository';

-- These snapshots lack the keys by which /health and its like are found, so every search reads them.
INSERT INTO profile_key SELECT 'unlisted', snapshot_id FROM profile;

-- The look-ups on which each repository's summary rests.
CREATE TABLE summary_listing (
    name TEXT NOT NULL,
    repo_id TEXT NOT NULL,
    PRIMARY KEY (name, repo_id)
) WITHOUT ROWID;

CREATE INDEX summary_listing_by_repository ON summary_listing (repo_id);
