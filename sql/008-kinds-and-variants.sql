-- Kinds of hunt, variants of points and metrics of findings. Dropping a table drops its indexes
-- and triggers, so each table that is rebuilt here gets them again.

-- A new kind is one row, and takes part in nothing that its row does not ask for.
CREATE TABLE hunt_kind (
	name TEXT PRIMARY KEY,
	mails INTEGER NOT NULL DEFAULT 0, -- 1: its findings are news
	mails_authors INTEGER NOT NULL DEFAULT 0, -- 1: for the culprits' authors too
	is_history INTEGER NOT NULL DEFAULT 0, -- 1: its plain points and its findings are history
	is_triaged INTEGER NOT NULL DEFAULT 0, -- 1: its findings are listed, and open until closed
	is_requested INTEGER NOT NULL DEFAULT 0, -- 1: a person asked for it, with a job file of theirs
	revisits INTEGER NOT NULL DEFAULT 0, -- 1: it covers judged commits, so it meets known culprits
	priority INTEGER NOT NULL DEFAULT 0 -- the highest gets boards and builders first
) STRICT, WITHOUT ROWID;

INSERT INTO hunt_kind (name, mails, mails_authors, is_history, is_triaged, priority) VALUES
	('range', 1, 1, 1, 1, 10), -- asked for by "run" or "submit"
	('watch', 1, 1, 1, 1, 20), -- new commits
	('anchor', 1, 1, 1, 1, 20), -- a long stretch, for creep
	('backfill', 1, 0, 1, 1, 0), -- old history
	('reproduce', 0, 0, 0, 0, 20); -- two points, measured again
UPDATE hunt_kind SET is_requested = name IN ('range', 'reproduce'), revisits = name = 'anchor';

-- One search of one range.
CREATE TABLE new_hunt (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	config INTEGER NOT NULL REFERENCES config,
	kind TEXT NOT NULL REFERENCES hunt_kind,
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
	ended_at INTEGER,
	parent INTEGER REFERENCES finding -- the one that it follows up, if any
) STRICT;
INSERT INTO new_hunt SELECT *, NULL FROM hunt;
DROP TABLE hunt;
ALTER TABLE new_hunt RENAME TO hunt;
CREATE INDEX hunt_by_state ON hunt (state);
CREATE INDEX hunt_by_job ON hunt (job, id);
CREATE INDEX hunt_by_range ON hunt (good, bad);
CREATE INDEX hunt_by_parent ON hunt (parent) WHERE parent IS NOT NULL;

CREATE TRIGGER news_of_hunt AFTER UPDATE OF state ON hunt
WHEN new.state = 'done' AND old.state != 'done'
	AND (SELECT mails FROM hunt_kind WHERE name = new.kind)
	AND EXISTS (SELECT 1 FROM finding WHERE hunt = new.id)
BEGIN
	INSERT INTO news (kind, job, hunt) VALUES ('regression', new.job, new.id);
END;

-- One commit for each component of a job, and a variant. History's order is (committed_at, id).
CREATE TABLE new_point (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	commits TEXT NOT NULL, -- JSON: {"component": "full id"}, with sorted keys
	component TEXT NOT NULL, -- the one with the newest commit, or that moved to reach this point
	sha TEXT NOT NULL REFERENCES revision, -- that component's commit
	committed_at INTEGER NOT NULL, -- of its newest commit
	variant TEXT NOT NULL DEFAULT '', -- how it differs from its project's history; '': it is plain
	UNIQUE (job, commits, variant)
) STRICT;

-- "reproduce --fix" made its commits under this name.
INSERT INTO new_point SELECT *, iif(EXISTS (SELECT 1 FROM json_each(commits)
	CROSS JOIN revision ON revision.sha = value
	WHERE subject = 'Candidate fix' AND author_email = 'bisect@localhost')
	AND id NOT IN (SELECT point FROM line_point JOIN hunt ON hunt.id = hunt
		WHERE kind != 'reproduce'), 'fix', '')
FROM point;
DROP TABLE point;
ALTER TABLE new_point RENAME TO point;
CREATE INDEX point_by_sha ON point (sha);

-- Two runs, back to back on one board. To size is to measure a culprit that is convicted already.
CREATE TABLE new_pair (
	id INTEGER PRIMARY KEY,
	hunt INTEGER NOT NULL REFERENCES hunt, -- that asked for it
	run_a INTEGER NOT NULL UNIQUE REFERENCES run, -- the older point
	run_b INTEGER NOT NULL UNIQUE REFERENCES run,
	b_first INTEGER NOT NULL,
	purpose TEXT NOT NULL CHECK (purpose IN ('detect', 'locate', 'confirm', 'size')),
	recipe TEXT NOT NULL, -- covers how the benchmark was run
	seconds REAL NOT NULL DEFAULT 0 -- of both, with reaching the board and sending the payloads
) STRICT;
INSERT INTO new_pair SELECT * FROM pair;
DROP TABLE pair;
ALTER TABLE new_pair RENAME TO pair;

-- One culprit's effect on one function or benchmark. Changes are fractions: 0.17 is 17% worse.
CREATE TABLE new_finding (
	id INTEGER PRIMARY KEY,
	hunt INTEGER NOT NULL REFERENCES hunt,
	benchmark INTEGER NOT NULL REFERENCES benchmark,
	function TEXT, -- NULL: the benchmark as a whole
	function_group TEXT NOT NULL, -- JSON: names counted with it, as cost moved between them
	status TEXT NOT NULL CHECK (status IN
		('confirmed', 'narrowed', 'gradual', 'inconclusive', 'dismissed', 'improved')),
	-- The metric's word for worse, such as slower; or times_out, crashes or answers_wrongly.
	kind TEXT NOT NULL,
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
	fixed_by INTEGER REFERENCES hunt, -- the one that saw the recovery
	metric TEXT NOT NULL DEFAULT 'time' -- see src/compare/metric.h
) STRICT;
INSERT INTO new_finding SELECT *, CASE kind WHEN 'slower' THEN 'time' WHEN 'bigger' THEN 'size'
	ELSE coalesce((SELECT json_extract(snapshot, '$.metric') FROM hunt
		JOIN config ON config.id = hunt.config WHERE hunt.id = finding.hunt), 'time') END
FROM finding;
DROP TABLE finding;
ALTER TABLE new_finding RENAME TO finding;
CREATE INDEX finding_by_hunt ON finding (hunt);
CREATE INDEX finding_by_commit ON finding (first_bad);
CREATE INDEX finding_by_triage ON finding (triage, status, benchmark);
CREATE INDEX finding_by_point ON finding (bad_point, benchmark);
CREATE INDEX newest_finding_by_status ON finding (status);
CREATE INDEX newest_finding_by_triage ON finding (triage);

-- A query must repeat the condition to the letter: see IS_OPEN in src/store/report.h.
CREATE INDEX newest_open_finding ON finding (id)
WHERE triage = 'open' AND status IN ('confirmed', 'narrowed', 'gradual');
CREATE INDEX open_finding_by_commit ON finding (first_bad, hunt, triage, status)
WHERE triage = 'open' AND status IN ('confirmed', 'narrowed', 'gradual');

-- A finding that is made again inherits the recovery of the first, which is no news.
CREATE TRIGGER news_of_recovery AFTER UPDATE OF fixed_by ON finding
WHEN new.fixed_by IS NOT NULL AND old.fixed_by IS NULL AND NOT EXISTS
	(SELECT 1 FROM finding WHERE first_bad = new.first_bad AND fixed_by = new.fixed_by
		AND id != new.id)
BEGIN
	INSERT INTO news (kind, job, hunt, sha)
	SELECT 'recovery', job, new.fixed_by, new.first_bad FROM benchmark WHERE id = new.benchmark
	ON CONFLICT DO NOTHING;
END;

-- A plain point enters a benchmark's history when a hunt of such a kind has its build, or when a
-- profile is imported for it.
DELETE FROM history WHERE point IN (SELECT id FROM point WHERE variant != '');

DROP TRIGGER history_of_build;
CREATE TRIGGER history_of_build AFTER INSERT ON observation
WHEN new.build IS NOT NULL
	AND (SELECT is_history FROM hunt JOIN hunt_kind ON name = kind WHERE id = new.hunt)
BEGIN
	INSERT INTO history SELECT benchmark, committed_at, point, job
	FROM build JOIN point ON point.id = point
	WHERE build.id = new.build AND variant = '' ON CONFLICT DO NOTHING;
END;

DROP TRIGGER history_of_run;
CREATE TRIGGER history_of_run AFTER INSERT ON run WHEN new.payload IS NULL
BEGIN
	INSERT INTO history SELECT new.benchmark, committed_at, id, job FROM point
	WHERE id = new.point AND variant = '' ON CONFLICT DO NOTHING;
END;

DROP VIEW function_runs;
-- One row for each run and function. Counts of different boards or events do not compare.
CREATE VIEW function_runs AS
SELECT job.name AS job, benchmark.name AS benchmark, function.name AS function, function.object,
	point.id AS point, point.sha, point.committed_at, board.name AS board, run.event,
	run.id AS run, 1.0 * count.samples / run.repeat AS samples,
	1.0 * coalesce(count.weight, count.samples * run.period) / run.weight AS share
FROM job
CROSS JOIN benchmark ON benchmark.job = job.id
CROSS JOIN function ON function.benchmark = benchmark.id
CROSS JOIN run ON run.benchmark = benchmark.id
CROSS JOIN count ON count.run = run.id AND count.function = function.id
CROSS JOIN point ON point.id = run.point
CROSS JOIN history ON history.benchmark = benchmark.id
	AND history.committed_at = point.committed_at AND history.point = point.id
JOIN board ON board.id = run.board;

DROP VIEW benchmark_history;
CREATE VIEW benchmark_history AS
SELECT job.name AS job, benchmark.name AS benchmark, point.sha,
	datetime(point.committed_at, 'unixepoch') AS committed, board.name AS board, run.event,
	count(*) AS runs, round(avg(1.0 * run.samples / run.repeat), 1) AS samples,
	avg(run.seconds / run.repeat) AS seconds
FROM job
JOIN benchmark ON benchmark.job = job.id
JOIN run ON run.benchmark = benchmark.id AND run.outcome = 'ok'
JOIN point ON point.id = run.point
JOIN history ON history.benchmark = benchmark.id AND history.committed_at = point.committed_at
	AND history.point = point.id
JOIN board ON board.id = run.board
GROUP BY job.name, benchmark.name, point.id, board.name, run.event
ORDER BY point.committed_at, point.id;
