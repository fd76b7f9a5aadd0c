-- Format 3, from format 2. Derived tables are made afresh after any migration, by their owners.

-- A session is hidden while it is being stored (1) or deleted (2), which takes many transactions.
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

-- Sessions from before format 3 keep their figures: see `Settings.upgraded_at`.
UPDATE sessions SET settings = json_set(
    settings, '$.upgraded_at', strftime('%Y-%m-%dT%H:%M:%f000+00:00', 'now')
);

-- The same judge may have several names, each with a version of its own.
ALTER TABLE judges ADD COLUMN identity TEXT;

-- A judge's own instructions move from `prompts` into a setup, unless the judge has one.
UPDATE sessions SET settings = json_patch(settings, json_object('prompts', NULL, 'setups', (
    SELECT json_group_object(key, json_object('model', key, 'instructions', value))
    FROM json_each(settings, '$.prompts')
    WHERE key NOT IN (SELECT key FROM json_each(settings, '$.setups'))
)));

-- A project owns sessions. `info` is its `ProjectInfo`, which outlives them.
CREATE TABLE projects (name TEXT PRIMARY KEY COLLATE NOCASE, info TEXT NOT NULL);
ALTER TABLE sessions ADD COLUMN project TEXT COLLATE NOCASE REFERENCES projects;

-- Votes on pairs of answers, which a leaderboard reads across sessions.
CREATE INDEX opinions_on_pairs ON opinions (answer_id, claim) WHERE kind = 'pair';

-- An imported conversation's own time, and a JSON list of the guesses made in rebuilding it.
ALTER TABLE results ADD COLUMN logged_at TEXT;
ALTER TABLE results ADD COLUMN guesses TEXT;

-- The spans or the lines that a result was rebuilt from, as a JSON list packed with zlib.
CREATE TABLE raw_records (result_id TEXT PRIMARY KEY REFERENCES results, packed BLOB NOT NULL);

-- An image is stored once, and goes when the last session that uses it does.
CREATE TABLE images (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE image_uses (
    digest TEXT NOT NULL REFERENCES images,
    session_id TEXT NOT NULL REFERENCES sessions,
    PRIMARY KEY (digest, session_id)
) WITHOUT ROWID;
CREATE TRIGGER unused_images AFTER DELETE ON image_uses
WHEN NOT EXISTS (SELECT 1 FROM image_uses WHERE digest = old.digest)
BEGIN
    DELETE FROM images WHERE digest = old.digest;
END;
