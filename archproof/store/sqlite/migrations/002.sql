-- What a snapshot says about itself to other repositories.
CREATE TABLE profile (
    snapshot_id INTEGER PRIMARY KEY REFERENCES snapshot ON DELETE CASCADE,
    unresolved_calls INTEGER NOT NULL,
    unread_files INTEGER NOT NULL,
    body TEXT NOT NULL -- JSON
);

CREATE TABLE profile_key (
    name TEXT NOT NULL,
    snapshot_id INTEGER NOT NULL REFERENCES snapshot ON DELETE CASCADE,
    PRIMARY KEY (name, snapshot_id)
) WITHOUT ROWID;

CREATE INDEX profile_key_by_snapshot ON profile_key (snapshot_id);
