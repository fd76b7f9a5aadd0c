-- Format 3, from format 2. Derived tables are made afresh after any migration, by their owners.

-- A session is hidden while it is being stored or deleted, which takes many transactions.
ALTER TABLE sessions ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;

-- The results whose derived rows have yet to catch up with the record.
CREATE TABLE stale (result_id TEXT PRIMARY KEY REFERENCES results);

-- The files that a session was imported from, which no command may replace.
CREATE TABLE source_files (
    session_id TEXT NOT NULL REFERENCES sessions,
    path TEXT NOT NULL,
    PRIMARY KEY (session_id, path)
);

-- A scorecard's fields are ratings, and the derived table `ratings` holds them.
DROP TABLE IF EXISTS scorecards;
UPDATE opinions SET kind = 'rating' WHERE kind = 'card-field';
