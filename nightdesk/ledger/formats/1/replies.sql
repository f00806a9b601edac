CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    received TEXT NOT NULL,
    sender TEXT,
    route TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    envelope BLOB,
    raw BLOB
);
CREATE INDEX inbox_by_route ON inbox (route, received);

CREATE TABLE answers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message TEXT NOT NULL,
    reader TEXT,
    received TEXT NOT NULL,
    slug TEXT,
    state TEXT NOT NULL,
    changed TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    asked BLOB,
    kind TEXT,
    answer BLOB,
    body TEXT,
    drafted TEXT,
    approved_by TEXT,
    approved TEXT,
    went TEXT
);
CREATE INDEX answers_by_state ON answers (state);
CREATE INDEX answers_by_reader ON answers (reader);
CREATE INDEX answers_by_message ON answers (message);
