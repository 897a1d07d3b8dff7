-- 1: the daemon starts it, on commits that come after those of its earlier ones.
ALTER TABLE hunt_kind ADD COLUMN is_in_order INTEGER NOT NULL DEFAULT 0;
UPDATE hunt_kind SET is_in_order = 1 WHERE name IN ('watch', 'anchor', 'backfill');

-- The commit that reverted or mended the culprit, where that is known.
ALTER TABLE finding ADD COLUMN fixed_by_commit TEXT REFERENCES revision;

-- The full id of the commit that it undoes, by its message or by its patch.
ALTER TABLE revision ADD COLUMN reverts TEXT;

-- 1: it rests on nothing that builds of other commits left behind, or equals a build that does not.
ALTER TABLE build ADD COLUMN is_clean INTEGER NOT NULL DEFAULT 0;
-- 1: an audit has shown that it may not be what its commit builds. It is never used again.
ALTER TABLE build ADD COLUMN is_void INTEGER NOT NULL DEFAULT 0;

-- Of a build: how often the hunt has built its point again from clean trees.
ALTER TABLE observation ADD COLUMN audits INTEGER NOT NULL DEFAULT 0;

-- Spent on audits and on what they voided, which the search does not know of.
ALTER TABLE hunt ADD COLUMN extra_builds INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hunt ADD COLUMN extra_runs INTEGER NOT NULL DEFAULT 0;

-- What audits have shown of the way in which a job builds its components.
CREATE TABLE build_trust (
	job INTEGER NOT NULL REFERENCES job,
	recipe TEXT NOT NULL, -- covers those of all its components
	clean_only INTEGER NOT NULL, -- 1: an incremental build was stale
	not_before REAL NOT NULL, -- components that were cached earlier may have had other inputs
	passed INTEGER NOT NULL, -- incremental builds that equalled a clean one
	unaudited INTEGER NOT NULL, -- the daemon's hunts since one whose newer end was clean
	audited_at REAL NOT NULL, -- when that one ended
	PRIMARY KEY (job, recipe)
) STRICT, WITHOUT ROWID;

-- Commits that the daemon had passed on the strength of void builds.
INSERT INTO hunt_kind (name, mails, mails_authors, is_history, is_triaged, priority)
VALUES ('recheck', 1, 1, 1, 1, 10);
