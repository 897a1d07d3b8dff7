-- Work that has not landed, two revisions side by side, and the commits that made things faster.

-- 1: it measures work that has not landed, on top of a base.
ALTER TABLE hunt_kind ADD COLUMN is_trial INTEGER NOT NULL DEFAULT 0;
-- 1: it leaves an overview of its two ends.
ALTER TABLE hunt_kind ADD COLUMN compares_ends INTEGER NOT NULL DEFAULT 0;
-- 1: it adds improvements to another hunt's verdict, and has none of its own.
ALTER TABLE hunt_kind ADD COLUMN names_gains INTEGER NOT NULL DEFAULT 0;

INSERT INTO hunt_kind (name, is_requested, priority, is_trial, compares_ends, names_gains) VALUES
	('try', 1, 10, 1, 1, 0),
	('compare', 1, 10, 0, 1, 0),
	('faster', 1, 10, 0, 0, 1);

-- A commit that a try made, by merging one of a branch into its base. Points have the former, which
-- is what was built. Findings name the latter, which is what its author knows.
CREATE TABLE tried_commit (
	sha TEXT PRIMARY KEY REFERENCES revision,
	original TEXT NOT NULL REFERENCES revision
) STRICT, WITHOUT ROWID;

-- How one benchmark differs between the ends of a hunt.
CREATE TABLE overview (
	hunt INTEGER NOT NULL REFERENCES hunt,
	benchmark INTEGER NOT NULL REFERENCES benchmark,
	content TEXT NOT NULL, -- JSON: see src/store/overview.h
	PRIMARY KEY (hunt, benchmark)
) STRICT;
