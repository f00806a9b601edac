CREATE TABLE issues (
    slug TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    changed TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    sha256 TEXT,
    listing TEXT,
    released INTEGER NOT NULL DEFAULT 0,
    found_live TEXT,
    mail_ordered INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX issues_by_state ON issues (state, slug);

CREATE TABLE struck (day TEXT NOT NULL, fact TEXT NOT NULL, PRIMARY KEY (day, fact)) WITHOUT ROWID;

CREATE TABLE approved_projects (name TEXT PRIMARY KEY) WITHOUT ROWID;
