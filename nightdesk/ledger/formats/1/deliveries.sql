CREATE TABLE mailings (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    message BLOB
);

CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    mailing TEXT NOT NULL REFERENCES mailings,
    address TEXT NOT NULL COLLATE NOCASE,
    token TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,
    changed TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    deferrals INTEGER NOT NULL DEFAULT 0,
    due TEXT NOT NULL DEFAULT '',
    UNIQUE (mailing, address)
);
CREATE INDEX deliveries_by_state ON deliveries (state, mailing);
