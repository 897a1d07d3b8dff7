-- Searches, their evidence and their verdicts.

-- One search of one range.
CREATE TABLE hunt (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	config INTEGER NOT NULL REFERENCES config,
	-- range: asked for by "run" or "submit". watch: new commits. anchor: a long stretch, for
	-- creep. backfill: old history. reproduce: two points, measured again.
	kind TEXT NOT NULL CHECK (kind IN ('range', 'watch', 'anchor', 'backfill', 'reproduce')),
	-- blocked: waits to be asked for again. concluded: has its findings, not yet its reports.
	state TEXT NOT NULL DEFAULT 'running'
		CHECK (state IN ('running', 'blocked', 'concluded', 'done', 'failed', 'cancelled')),
	good INTEGER NOT NULL REFERENCES point,
	bad INTEGER NOT NULL REFERENCES point,
	attached INTEGER NOT NULL, -- 1: goes on only while a command waits for it
	fresh INTEGER NOT NULL, -- 1: reuses no build or run of other hunts
	settings TEXT NOT NULL, -- JSON: what the search started from, beyond the job
	patience REAL NOT NULL DEFAULT 0, -- seconds that it waits, if attached, for a board to return
	problem TEXT, -- why it failed, is blocked or is waiting
	faults INTEGER NOT NULL DEFAULT 0, -- builds in a row that were lost through no fault of theirs
	retry_at REAL NOT NULL DEFAULT 0,
	builds INTEGER NOT NULL DEFAULT 0,
	runs INTEGER NOT NULL DEFAULT 0,
	builds_left INTEGER NOT NULL DEFAULT 0, -- estimates
	runs_left INTEGER NOT NULL DEFAULT 0,
	seconds_left REAL,
	started_at INTEGER NOT NULL,
	ended_at INTEGER
) STRICT;
CREATE INDEX hunt_by_state ON hunt (state);
CREATE INDEX hunt_by_job ON hunt (job, id);
CREATE INDEX hunt_by_range ON hunt (good, bad);

-- A hunt's benchmarks and, once it has concluded, what the two ends showed of each.
CREATE TABLE hunt_benchmark (
	hunt INTEGER NOT NULL REFERENCES hunt,
	position INTEGER NOT NULL, -- from 0
	benchmark INTEGER NOT NULL REFERENCES benchmark,
	identical INTEGER, -- the payloads were equal
	pairs INTEGER,
	change REAL,
	low REAL,
	high REAL,
	resolution REAL, -- the smallest slowdown that the runs would have shown
	function_resolution REAL, -- the same for the noisiest hot function
	too_noisy INTEGER,
	PRIMARY KEY (hunt, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE hunt_warning (
	hunt INTEGER NOT NULL REFERENCES hunt,
	text TEXT NOT NULL,
	PRIMARY KEY (hunt, text)
) STRICT, WITHOUT ROWID;

-- The points that a hunt chooses from: the range, and each merged branch that it went into.
CREATE TABLE line_point (
	hunt INTEGER NOT NULL REFERENCES hunt,
	merge INTEGER NOT NULL, -- 0 for the range; else the point that merged this branch
	position INTEGER NOT NULL, -- from 0 at the good end, or where the branch forked
	point INTEGER NOT NULL REFERENCES point,
	component TEXT, -- the one that moved from the point before; NULL at position 0
	is_merge INTEGER NOT NULL,
	PRIMARY KEY (hunt, merge, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX line_point_by_point ON line_point (hunt, point);

-- Two runs, back to back on one board.
CREATE TABLE pair (
	id INTEGER PRIMARY KEY,
	hunt INTEGER NOT NULL REFERENCES hunt, -- that asked for it
	run_a INTEGER NOT NULL UNIQUE REFERENCES run, -- the older point
	run_b INTEGER NOT NULL UNIQUE REFERENCES run,
	b_first INTEGER NOT NULL,
	purpose TEXT NOT NULL CHECK (purpose IN ('detect', 'locate', 'confirm')),
	recipe TEXT NOT NULL, -- covers how the benchmark was run
	seconds REAL NOT NULL DEFAULT 0 -- of both, with reaching the board and sending the payloads
) STRICT;

-- All that a hunt has learned. Replaying these in order of id rebuilds its search.
CREATE TABLE observation (
	id INTEGER PRIMARY KEY,
	hunt INTEGER NOT NULL REFERENCES hunt,
	build INTEGER REFERENCES build,
	pair INTEGER REFERENCES pair,
	merge INTEGER REFERENCES point, -- its branch is in line_point, unless it has none
	earlier INTEGER NOT NULL, -- 1: made for another hunt
	reason TEXT NOT NULL, -- why the search asked for it
	CHECK ((build IS NOT NULL) + (pair IS NOT NULL) + (merge IS NOT NULL) = 1)
) STRICT;
CREATE INDEX observation_by_hunt ON observation (hunt, id);

-- One culprit's effect on one function or benchmark. Changes are fractions: 0.17 is 17% slower.
CREATE TABLE finding (
	id INTEGER PRIMARY KEY,
	hunt INTEGER NOT NULL REFERENCES hunt,
	benchmark INTEGER NOT NULL REFERENCES benchmark,
	function TEXT, -- NULL: the benchmark as a whole
	function_group TEXT NOT NULL, -- JSON: names counted with it, as cost moved between them
	status TEXT NOT NULL CHECK (status IN
		('confirmed', 'narrowed', 'gradual', 'inconclusive', 'dismissed', 'improved')),
	kind TEXT NOT NULL CHECK (kind IN
		('slower', 'bigger', 'times_out', 'crashes', 'answers_wrongly')),
	reason TEXT NOT NULL,
	good_point INTEGER NOT NULL REFERENCES point,
	bad_point INTEGER NOT NULL REFERENCES point,
	component TEXT NOT NULL, -- the one that moved to reach bad_point
	last_good TEXT NOT NULL REFERENCES revision, -- its commits at the two points
	first_bad TEXT NOT NULL REFERENCES revision,
	change REAL NOT NULL,
	low REAL NOT NULL,
	high REAL NOT NULL,
	benchmark_change REAL NOT NULL,
	benchmark_low REAL NOT NULL,
	benchmark_high REAL NOT NULL,
	hidden INTEGER NOT NULL,
	code TEXT NOT NULL CHECK (code IN ('unknown', 'changed', 'moved', 'identical')),
	cost_before REAL NOT NULL, -- mean samples a run, or bytes
	cost_after REAL NOT NULL,
	triage TEXT NOT NULL DEFAULT 'open'
		CHECK (triage IN ('open', 'acknowledged', 'wont_fix', 'invalid', 'fixed')),
	triage_note TEXT,
	triaged_at INTEGER,
	fixed_by INTEGER REFERENCES hunt -- the one that saw the recovery
) STRICT;
CREATE INDEX finding_by_hunt ON finding (hunt);
CREATE INDEX finding_by_commit ON finding (first_bad);
CREATE INDEX finding_by_triage ON finding (triage, status, benchmark);

CREATE TABLE finding_candidate (
	finding INTEGER NOT NULL REFERENCES finding,
	position INTEGER NOT NULL, -- from 0, oldest first
	component TEXT NOT NULL,
	sha TEXT NOT NULL REFERENCES revision,
	PRIMARY KEY (finding, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX finding_candidate_by_sha ON finding_candidate (sha);

-- The pairs behind a finding's estimate.
CREATE TABLE finding_pair (
	finding INTEGER NOT NULL REFERENCES finding,
	pair INTEGER NOT NULL REFERENCES pair,
	PRIMARY KEY (finding, pair)
) STRICT, WITHOUT ROWID;

-- What was published about one commit of a hunt. Its folder also holds report.{txt,html,json}.
CREATE TABLE report (
	hunt INTEGER NOT NULL REFERENCES hunt,
	sha TEXT NOT NULL REFERENCES revision, -- first bad
	folder TEXT NOT NULL,
	commit_text TEXT, -- only of a confirmed culprit
	manifest TEXT,
	manifest_url TEXT, -- if it was uploaded
	PRIMARY KEY (hunt, sha)
) STRICT;

-- What explains a finding. It outlives the payloads and recordings that it was made from.
CREATE TABLE dossier (
	finding INTEGER PRIMARY KEY REFERENCES finding,
	why TEXT, -- JSON: see src/report/why.h
	files TEXT NOT NULL -- JSON: [{"side", "kind", "path", "url"}], kept in the report's folder
) STRICT;
