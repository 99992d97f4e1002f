BEGIN TRANSACTION;
CREATE TABLE contract (
    name TEXT NOT NULL,
    snapshot_id INTEGER NOT NULL REFERENCES snapshot ON DELETE CASCADE,
    declaration TEXT NOT NULL, -- JSON
    PRIMARY KEY (name, snapshot_id)
) WITHOUT ROWID;
INSERT INTO "contract" VALUES('UsersApi',1,'["acme/shop", "UsersApi", "architecture.ag", 12, ["GET /users/{}"], ["http /users/{}"], [["Backend", true, null, null]]]');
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
INSERT INTO "fact" VALUES(1,0,'fact:acme/shop:Controllers:orders_db:app/controllers/orders.py:1','flow','Controllers','orders_db','Python AST analyzer',0,'{"kind": "accesses_technology", "line": 5, "evidence": "Opens postgres through connect of ''psycopg2''", "technology": "postgres"}',NULL);
INSERT INTO "fact" VALUES(1,1,'fact:acme/shop:Controllers:psycopg2:app/controllers/orders.py:1','imports','Controllers',NULL,'Python AST analyzer',0,'{"kind": "imports", "line": 1, "evidence": "Imports ''psycopg2''", "package": "psycopg2", "module": "psycopg2"}',NULL);
INSERT INTO "fact" VALUES(1,2,'fact:acme/shop:Controllers:orders_db:app/controllers/orders.py:2','accesses_technology','Controllers','orders_db','Python AST analyzer',0,'{"kind": "accesses_technology", "line": 5, "evidence": "Opens postgres through connect of ''psycopg2''", "technology": "postgres"}',NULL);
INSERT INTO "fact" VALUES(2,0,'fact:acme/shop:Repositories:orders_db:app/repositories/orders.py:1','flow','Repositories','orders_db','Python AST analyzer',0,'{"kind": "accesses_technology", "line": 5, "evidence": "Opens postgres through connect of ''psycopg2''", "technology": "postgres"}',NULL);
INSERT INTO "fact" VALUES(2,1,'fact:acme/shop:Repositories:psycopg2:app/repositories/orders.py:1','imports','Repositories',NULL,'Python AST analyzer',0,'{"kind": "imports", "line": 1, "evidence": "Imports ''psycopg2''", "package": "psycopg2", "module": "psycopg2"}',NULL);
INSERT INTO "fact" VALUES(2,2,'fact:acme/shop:Repositories:orders_db:app/repositories/orders.py:2','accesses_technology','Repositories','orders_db','Python AST analyzer',0,'{"kind": "accesses_technology", "line": 5, "evidence": "Opens postgres through connect of ''psycopg2''", "technology": "postgres"}',NULL);
INSERT INTO "fact" VALUES(4,0,'fact:acme/shop:Backend:fastapi:server/users.py:1','imports','Backend',NULL,'Python AST analyzer',0,'{"kind": "imports", "line": 1, "evidence": "Imports ''fastapi''", "package": "fastapi", "module": "fastapi", "symbols": ["FastAPI"]}',NULL);
INSERT INTO "fact" VALUES(4,1,'fact:acme/shop:Backend:GET /users/{id}:server/users.py:1','serves_route','Backend',NULL,'Python AST analyzer',0,'{"kind": "serves_route", "line": 6, "evidence": "Serves GET /users/{id}", "route": "GET /users/{id}", "details": ["framework=fastapi"]}','http /users/{}');
INSERT INTO "fact" VALUES(5,0,'fact:acme/shop:Api:Data:src/api/orders.ts:1','flow','Api','Data','TypeScript AST/regex analyzer',0,'{"kind": "imports", "line": 1, "evidence": "Imports ''../data/store''", "target_file": "src/data/store.ts"}',NULL);
INSERT INTO "fact" VALUES(5,1,'fact:acme/shop:Api:Data:src/api/orders.ts:2','imports','Api','Data','TypeScript AST/regex analyzer',0,'{"kind": "imports", "line": 1, "evidence": "Imports ''../data/store''", "target_file": "src/data/store.ts"}',NULL);
INSERT INTO "fact" VALUES(7,0,'fact:acme/shop:Service:Data:src/service/orders.ts:1','flow','Service','Data','TypeScript AST/regex analyzer',0,'{"kind": "imports", "line": 1, "evidence": "Imports ''../data/store''", "target_file": "src/data/store.ts"}',NULL);
INSERT INTO "fact" VALUES(7,1,'fact:acme/shop:Service:Data:src/service/orders.ts:2','imports','Service','Data','TypeScript AST/regex analyzer',0,'{"kind": "imports", "line": 1, "evidence": "Imports ''../data/store''", "target_file": "src/data/store.ts"}',NULL);
INSERT INTO "fact" VALUES(8,0,'fact:acme/shop:Ui:Service:src/ui/orders.ts:1','flow','Ui','Service','TypeScript AST/regex analyzer',0,'{"kind": "imports", "line": 1, "evidence": "Imports ''../service/orders''", "target_file": "src/service/orders.ts"}',NULL);
INSERT INTO "fact" VALUES(8,1,'fact:acme/shop:Ui:Service:src/ui/orders.ts:2','imports','Ui','Service','TypeScript AST/regex analyzer',0,'{"kind": "imports", "line": 1, "evidence": "Imports ''../service/orders''", "target_file": "src/service/orders.ts"}',NULL);
CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    owners TEXT NOT NULL, -- JSON
    opaque INTEGER NOT NULL,
    status TEXT NOT NULL,
    gaps TEXT NOT NULL -- JSON
);
INSERT INTO "file" VALUES(1,'57dc1cfcefa9e8edca7d641a0bc8ea50','["Controllers"]',0,'read','[]');
INSERT INTO "file" VALUES(2,'2e1992ce2b4dbf808dba5cd9734a4587','["Repositories"]',0,'read','[]');
INSERT INTO "file" VALUES(3,'7cc8eda97199884eab32115fefc9fca8','["Repositories"]',0,'read','[]');
INSERT INTO "file" VALUES(4,'cde70c6aea2bff456087f64b310f4dd0','["Backend"]',0,'read','[]');
INSERT INTO "file" VALUES(5,'0856872b132a60dec2316ea5a91f6da5','["Api"]',0,'read','[]');
INSERT INTO "file" VALUES(6,'ae919f1b629769324319a8d411a03911','["Data"]',0,'read','[]');
INSERT INTO "file" VALUES(7,'72dd9e1679c25e82660ecd0e4464de3c','["Service"]',0,'read','[]');
INSERT INTO "file" VALUES(8,'741f4772dc8771551f5c8f31fbc113e4','["Ui"]',0,'read','[]');
CREATE TABLE profile (
    snapshot_id INTEGER PRIMARY KEY REFERENCES snapshot ON DELETE CASCADE,
    unresolved_calls INTEGER NOT NULL,
    unread_files INTEGER NOT NULL,
    body TEXT NOT NULL -- JSON
);
INSERT INTO "profile" VALUES(1,0,0,'{"names": ["acme/shop", "tmpnss5aisp/shop"], "roles": [["UsersApi", "Backend", true, [["http", "GET /users/{id}"]], []]], "services": [["shop", ""]], "packages": [], "requires": [], "imported": ["fastapi", "psycopg2"], "endpoint_files": ["server/users.py"], "unresolved_calls": 0, "unread_files": 0}');
CREATE TABLE profile_key (
    name TEXT NOT NULL,
    snapshot_id INTEGER NOT NULL REFERENCES snapshot ON DELETE CASCADE,
    PRIMARY KEY (name, snapshot_id)
) WITHOUT ROWID;
INSERT INTO "profile_key" VALUES('contract UsersApi',1);
INSERT INTO "profile_key" VALUES('imports pypi fastapi',1);
INSERT INTO "profile_key" VALUES('imports pypi fastapi/FastAPI',1);
INSERT INTO "profile_key" VALUES('imports pypi psycopg2',1);
INSERT INTO "profile_key" VALUES('repository acme/shop',1);
INSERT INTO "profile_key" VALUES('repository tmpnss5aisp/shop',1);
INSERT INTO "profile_key" VALUES('service shop',1);
CREATE TABLE record (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    repo_id TEXT NOT NULL,
    tag TEXT,
    body TEXT NOT NULL, -- JSON: its fields
    PRIMARY KEY (kind, key)
);
INSERT INTO "record" VALUES('Repository','acme/shop','acme/shop',NULL,'{"repo_id": "acme/shop", "root": "@FOLDER@/data/clones/2f928265a3e232bf6c903425.git", "url": "file://@FOLDER@/shop", "origin": "tmpnss5aisp/shop", "declares": [], "snapshot": "a529ceb084eeedeb02abda8d1492f265", "commit": "70398262c0b228c943bae205edb9f0e9624ea502", "files": 8, "facts": 14, "indexed_at": "2026-12-25T15:44:27Z"}');
INSERT INTO "record" VALUES('Event','event-06637732f59429d7caab10','acme/shop',NULL,'{"event_id": "event-06637732f59429d7caab10", "repo_id": "acme/shop", "at": "2026-12-25T15:44:27Z", "actor": "local", "action": "repository.add", "subject": "acme/shop", "detail": "file://@FOLDER@/shop at HEAD, spec in acme/shop"}');
INSERT INTO "record" VALUES('Job','job-06637732f41d836615c1ee','acme/shop',NULL,'{"job_id": "job-06637732f41d836615c1ee", "actor": "local", "created_at": "2026-12-25T15:44:27Z", "seen_at": 1798213467.486134, "kind": "index", "repo_id": "acme/shop", "url": "file://@FOLDER@/shop", "cause": "request", "state": "succeeded", "attempts": 1, "done": 0, "total": 0, "files_parsed": 0, "finished_at": "2026-12-25T15:44:27Z", "commit": "70398262c0b228c943bae205edb9f0e9624ea502", "files": 8, "facts": 14}');
INSERT INTO "record" VALUES('Waiver','acme/shop:ThinControllers%3AControllers%3Aorders_db%3Aapp/controllers/orders.py%3A1','acme/shop',NULL,'{"repo_id": "acme/shop", "name": "ThinControllers:Controllers:orders_db:app/controllers/orders.py:1", "owner": "web", "reason": "being split", "expires_at": "2999-01-01T00:00:00Z", "covers": "{\n  \"version\": 1,\n  \"violations\": [\n    {\n      \"violation\": \"ThinControllers:Controllers:orders_db:app/controllers/orders.py:1\",\n      \"rule\": \"ThinControllers:DenyFlow\",\n      \"type\": \"flow_violation\",\n      \"rule_id\": \"ThinControllers:DenyFlow:Controllers:orders_db\",\n      \"message\": \"Component ''Controllers'' must NOT directly access ''orders_db''\",\n      \"file\": \"app/controllers/orders.py\",\n      \"edges\": [\n        [\"app/controllers/orders.py\", \"entity:orders_db\"]\n      ]\n    }\n  ]\n}\n", "created_at": "2026-12-25T15:44:27Z"}');
INSERT INTO "record" VALUES('Event','event-06637732f6ffda38087b35','acme/shop',NULL,'{"event_id": "event-06637732f6ffda38087b35", "repo_id": "acme/shop", "at": "2026-12-25T15:44:27Z", "actor": "local", "action": "waiver.create", "subject": "waiver:acme/shop:ThinControllers:Controllers:orders_db:app/controllers/orders.py:1", "detail": "web, until 2999-01-01T00:00:00Z: being split"}');
INSERT INTO "record" VALUES('Baseline','acme/shop:spring','acme/shop',NULL,'{"repo_id": "acme/shop", "name": "spring", "covers": "{\n  \"version\": 1,\n  \"violations\": [\n    {\n      \"violation\": \"DataBoundary:Api:Data:src/api/orders.ts:1\",\n      \"rule\": \"DataBoundary:DenyFlow\",\n      \"type\": \"flow_violation\",\n      \"rule_id\": \"DataBoundary:DenyFlow:Api:Data\",\n      \"message\": \"Component ''Api'' must NOT directly access ''Data''\",\n      \"file\": \"src/api/orders.ts\",\n      \"edges\": [\n        [\"src/api/orders.ts\", \"src/data/store.ts\"]\n      ]\n    },\n    {\n      \"violation\": \"Layered:Ui:Data\",\n      \"rule\": \"Layered:DenyReach:Ui:Data\",\n      \"type\": \"reach_violation\",\n      \"rule_id\": \"Layered:DenyReach:Ui:Data\",\n      \"message\": \"Component ''Ui'' must NOT reach ''Data'', even indirectly\",\n      \"file\": \"src/ui/orders.ts\",\n      \"edges\": [\n        [\"src/service/orders.ts\", \"src/data/store.ts\"],\n        [\"src/ui/orders.ts\", \"src/service/orders.ts\"]\n      ]\n    },\n    {\n      \"violation\": \"ThinControllers:Controllers:orders_db:app/controllers/orders.py:1\",\n      \"rule\": \"ThinControllers:DenyFlow\",\n      \"type\": \"flow_violation\",\n      \"rule_id\": \"ThinControllers:DenyFlow:Controllers:orders_db\",\n      \"message\": \"Component ''Controllers'' must NOT directly access ''orders_db''\",\n      \"file\": \"app/controllers/orders.py\",\n      \"edges\": [\n        [\"app/controllers/orders.py\", \"entity:orders_db\"]\n      ]\n    }\n  ]\n}\n", "commit": "70398262c0b228c943bae205edb9f0e9624ea502", "snapshot": "a529ceb084eeedeb02abda8d1492f265"}');
INSERT INTO "record" VALUES('Event','event-06637732f7ff4bd1a342ca','acme/shop',NULL,'{"event_id": "event-06637732f7ff4bd1a342ca", "repo_id": "acme/shop", "at": "2026-12-25T15:44:27Z", "actor": "local", "action": "baseline.create", "subject": "spring", "detail": "at 70398262c0b228c943bae205edb9f0e9624ea502"}');
INSERT INTO "record" VALUES('Scan','scan-06637732f9b31f624e9e7a','acme/shop','job-06637732f82569729bcd6f','{"scan_id": "scan-06637732f9b31f624e9e7a", "repo_id": "acme/shop", "job_id": "job-06637732f82569729bcd6f", "scanned_at": "2026-12-25T15:44:27Z", "commit": "70398262c0b228c943bae205edb9f0e9624ea502", "passed": false, "new": ["viol:acme/shop:DataBoundary:Api:Data:src/api/orders.ts:1", "viol:acme/shop:Layered:Ui:Data"], "existing": ["viol:acme/shop:ThinControllers:Controllers:orders_db:app/controllers/orders.py:1"], "resolved": [], "suppressed": 1, "doubts": 0, "expiring_waivers": [], "covers": "{\n  \"version\": 1,\n  \"violations\": [\n    {\n      \"violation\": \"DataBoundary:Api:Data:src/api/orders.ts:1\",\n      \"rule\": \"DataBoundary:DenyFlow\",\n      \"type\": \"flow_violation\",\n      \"rule_id\": \"DataBoundary:DenyFlow:Api:Data\",\n      \"message\": \"Component ''Api'' must NOT directly access ''Data''\",\n      \"file\": \"src/api/orders.ts\",\n      \"edges\": [\n        [\"src/api/orders.ts\", \"src/data/store.ts\"]\n      ]\n    },\n    {\n      \"violation\": \"Layered:Ui:Data\",\n      \"rule\": \"Layered:DenyReach:Ui:Data\",\n      \"type\": \"reach_violation\",\n      \"rule_id\": \"Layered:DenyReach:Ui:Data\",\n      \"message\": \"Component ''Ui'' must NOT reach ''Data'', even indirectly\",\n      \"file\": \"src/ui/orders.ts\",\n      \"edges\": [\n        [\"src/service/orders.ts\", \"src/data/store.ts\"],\n        [\"src/ui/orders.ts\", \"src/service/orders.ts\"]\n      ]\n    },\n    {\n      \"violation\": \"ThinControllers:Controllers:orders_db:app/controllers/orders.py:1\",\n      \"rule\": \"ThinControllers:DenyFlow\",\n      \"type\": \"flow_violation\",\n      \"rule_id\": \"ThinControllers:DenyFlow:Controllers:orders_db\",\n      \"message\": \"Component ''Controllers'' must NOT directly access ''orders_db''\",\n      \"file\": \"app/controllers/orders.py\",\n      \"edges\": [\n        [\"app/controllers/orders.py\", \"entity:orders_db\"]\n      ]\n    }\n  ]\n}\n"}');
INSERT INTO "record" VALUES('Job','job-06637732f82569729bcd6f','acme/shop',NULL,'{"job_id": "job-06637732f82569729bcd6f", "actor": "local", "created_at": "2026-12-25T15:44:27Z", "seen_at": 1798213467.7529569, "kind": "scan", "repo_id": "acme/shop", "cause": "request", "state": "succeeded", "attempts": 1, "done": 0, "total": 0, "files_parsed": 0, "finished_at": "2026-12-25T15:44:27Z", "commit": "70398262c0b228c943bae205edb9f0e9624ea502", "files": 8, "facts": 14, "scan_id": "scan-06637732f9b31f624e9e7a"}');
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
INSERT INTO "snapshot" VALUES(1,'a529ceb084eeedeb02abda8d1492f265','acme/shop','70398262c0b228c943bae205edb9f0e9624ea502','ae232f2c332d517d','283d9de0c5262f61a399ae01145691ba252b882d4f3ad727bdd842c2ac2a51da:tmpnss5aisp/shop','{"Ui": "Ui", "Api": "Api", "Service": "Service", "Data": "Data", "Controllers": "Controllers", "Repositories": "Repositories", "Backend": "Backend"}','[]',8,14,1.79821346769442415238e+09);
CREATE TABLE snapshot_file (
    snapshot_id INTEGER NOT NULL REFERENCES snapshot ON DELETE CASCADE,
    path TEXT NOT NULL,
    file_id INTEGER NOT NULL REFERENCES file,
    PRIMARY KEY (snapshot_id, path)
) WITHOUT ROWID;
INSERT INTO "snapshot_file" VALUES(1,'app/controllers/orders.py',1);
INSERT INTO "snapshot_file" VALUES(1,'app/repositories/orders.py',2);
INSERT INTO "snapshot_file" VALUES(1,'app/repositories/users.py',3);
INSERT INTO "snapshot_file" VALUES(1,'server/users.py',4);
INSERT INTO "snapshot_file" VALUES(1,'src/api/orders.ts',5);
INSERT INTO "snapshot_file" VALUES(1,'src/data/store.ts',6);
INSERT INTO "snapshot_file" VALUES(1,'src/service/orders.ts',7);
INSERT INTO "snapshot_file" VALUES(1,'src/ui/orders.ts',8);
CREATE INDEX record_by_repository ON record (kind, repo_id, key);
CREATE INDEX record_by_tag ON record (kind, tag, key) WHERE tag IS NOT NULL;
CREATE INDEX snapshot_by_repository ON snapshot (repo_id, used_at);
CREATE VIEW current_snapshot AS
    SELECT snapshot.id AS snapshot_id, snapshot.repo_id, commit_id
    FROM snapshot CROSS JOIN record ON kind = 'Repository' AND record.key = snapshot.repo_id
    WHERE json_extract(body, '$.snapshot') = snapshot.key;
CREATE INDEX contract_by_snapshot ON contract (snapshot_id);
CREATE INDEX snapshot_file_by_file ON snapshot_file (file_id);
CREATE INDEX fact_by_endpoint ON fact (endpoint_key) WHERE endpoint_key IS NOT NULL;
CREATE INDEX profile_key_by_snapshot ON profile_key (snapshot_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('snapshot',1);
COMMIT;
PRAGMA user_version = 2;
