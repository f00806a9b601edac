CREATE TABLE readers (
    address TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    vetted INTEGER NOT NULL DEFAULT 0,
    reason TEXT NOT NULL,
    changed TEXT NOT NULL
) WITHOUT ROWID;
