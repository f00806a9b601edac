CREATE TABLE wire_days (
    day TEXT PRIMARY KEY,
    started TEXT NOT NULL,
    packet TEXT NOT NULL,
    events INTEGER NOT NULL,
    clusters INTEGER NOT NULL DEFAULT 0,
    edited INTEGER NOT NULL DEFAULT 0,
    outcome TEXT
) WITHOUT ROWID;

CREATE TABLE wire_reports (
    key TEXT PRIMARY KEY,
    day TEXT NOT NULL,
    at TEXT NOT NULL,
    report TEXT,
    article TEXT
) WITHOUT ROWID;
CREATE INDEX wire_reports_by_time ON wire_reports (at) WHERE report IS NOT NULL;

CREATE TABLE wire_offers (
    key TEXT NOT NULL,
    beat TEXT NOT NULL,
    settled INTEGER NOT NULL,
    PRIMARY KEY (key, beat)
) WITHOUT ROWID;

CREATE TABLE wire_pitches (
    id INTEGER PRIMARY KEY,
    day TEXT NOT NULL,
    beat TEXT NOT NULL,
    state TEXT NOT NULL,
    changed TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    remark TEXT NOT NULL DEFAULT '',
    pitch TEXT,
    rank INTEGER,
    tried TEXT,
    draft TEXT,
    drafts INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE wire_articles (
    slug TEXT PRIMARY KEY,
    drafted TEXT NOT NULL,
    flags TEXT NOT NULL,
    document TEXT,
    document_sha256 TEXT
) WITHOUT ROWID;
