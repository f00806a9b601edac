CREATE TABLE memory (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO memory VALUES ('mailings', lower(hex(randomblob(8))) || ' 0');

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    lane TEXT NOT NULL,
    started TEXT NOT NULL,
    ended TEXT,
    outcome TEXT
);
CREATE INDEX runs_by_lane ON runs (lane, id);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX events_by_run ON events (run);
CREATE INDEX events_by_kind ON events (kind, at);
