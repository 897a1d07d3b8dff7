-- Work in hand, and where the daemon stands with each job.

-- A worker that was started and whose result is not in yet. Its files are work/ID.*, so an id is
-- never used twice.
CREATE TABLE attempt (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	kind TEXT NOT NULL,
	resource TEXT NOT NULL UNIQUE, -- what it occupies, such as "board/tx1-01"
	hunt INTEGER REFERENCES hunt,
	config INTEGER REFERENCES config,
	request TEXT NOT NULL, -- JSON
	summary TEXT NOT NULL, -- for people
	started_at REAL NOT NULL
) STRICT;

CREATE TABLE watch (
	job INTEGER PRIMARY KEY REFERENCES job,
	baseline INTEGER REFERENCES point, -- all up to here has been judged
	broken INTEGER REFERENCES point, -- a later point that does not build
	anchor INTEGER REFERENCES point,
	anchor_age INTEGER NOT NULL DEFAULT 0, -- commits from the anchor to the baseline
	anchor_checked INTEGER NOT NULL DEFAULT 0, -- its age when it was last compared
	hunt INTEGER REFERENCES hunt, -- of the new commits, until it has been acted on
	behind INTEGER NOT NULL DEFAULT 0, -- commits from the baseline to the tips
	requested INTEGER NOT NULL DEFAULT 0, -- 1: look now, even if the daemon does not follow it
	looked_at INTEGER, -- when its repositories were last fetched
	look_at REAL NOT NULL DEFAULT 0, -- when they are next due
	problem TEXT, -- what keeps it from moving on
	notice TEXT, -- the last unusual event, such as a force-push
	progressed_at INTEGER NOT NULL, -- when it last moved on, or had nothing to do
	stalled_at INTEGER -- when that became too long ago; NULL again after progress
) STRICT;
