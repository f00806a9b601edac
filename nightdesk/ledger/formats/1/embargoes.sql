CREATE TABLE embargoes (day TEXT NOT NULL, embargo TEXT NOT NULL);
