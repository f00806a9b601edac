CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    told TEXT NOT NULL,
    subject TEXT NOT NULL,
    bound TEXT NOT NULL,
    asks INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',
    withheld INTEGER NOT NULL DEFAULT 0,
    notice BLOB,
    worded BLOB
);
CREATE INDEX notices_by_subject ON notices (subject);
CREATE INDEX notices_with_text ON notices (told) WHERE notice IS NOT NULL;

CREATE TABLE notices_owed (
    notice INTEGER NOT NULL REFERENCES notices,
    channel TEXT NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    tried TEXT NOT NULL,
    PRIMARY KEY (notice, channel)
) WITHOUT ROWID;

CREATE TABLE tokens (
    sha256 TEXT PRIMARY KEY,
    notice INTEGER NOT NULL REFERENCES notices,
    channel TEXT NOT NULL,
    actions TEXT NOT NULL,
    minted TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX tokens_by_channel ON tokens (channel, minted);
