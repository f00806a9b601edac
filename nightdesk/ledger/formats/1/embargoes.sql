CREATE TABLE embargoes (day TEXT NOT NULL, embargo BLOB NOT NULL);
