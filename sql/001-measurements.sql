-- What was built and measured. Times are Unix seconds; paths are relative to the state folder.

CREATE TABLE job (
	id INTEGER PRIMARY KEY,
	name TEXT NOT NULL UNIQUE,
	config INTEGER REFERENCES config -- the newest; NULL if only reproductions and imports use it
) STRICT;

-- A job file as it once read, so that a hunt outlives edits to it.
CREATE TABLE config (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	digest TEXT NOT NULL UNIQUE, -- SHA-256 of the snapshot
	snapshot TEXT NOT NULL -- JSON, without secrets
) STRICT;

CREATE TABLE benchmark (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	name TEXT NOT NULL,
	UNIQUE (job, name)
) STRICT;

-- A commit of any component.
CREATE TABLE revision (
	sha TEXT PRIMARY KEY,
	subject TEXT NOT NULL,
	author_name TEXT NOT NULL, -- after .mailmap
	author_email TEXT NOT NULL,
	committed_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- One commit for each component of a job. History's order is (committed_at, id).
CREATE TABLE point (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	commits TEXT NOT NULL, -- JSON: {"component": "full id"}, with sorted keys
	component TEXT NOT NULL, -- the one with the newest commit, or that moved to reach this point
	sha TEXT NOT NULL REFERENCES revision, -- that component's commit
	committed_at INTEGER NOT NULL, -- of its newest commit
	UNIQUE (job, commits)
) STRICT;
CREATE INDEX point_by_sha ON point (sha);

-- All that a board receives. It is kept in payloads/IDENTITY until the cache needs the room.
CREATE TABLE payload (
	id INTEGER PRIMARY KEY,
	identity TEXT NOT NULL UNIQUE,
	code_size INTEGER NOT NULL
) STRICT;

-- One benchmark built at one point.
CREATE TABLE build (
	id INTEGER PRIMARY KEY,
	point INTEGER NOT NULL REFERENCES point,
	benchmark INTEGER NOT NULL REFERENCES benchmark,
	recipe TEXT NOT NULL, -- covers the commands and the files that they read
	outcome TEXT NOT NULL CHECK (outcome IN ('ok', 'failed', 'timed_out')),
	payload INTEGER REFERENCES payload,
	reason TEXT, -- why it failed
	log TEXT, -- of the benchmark's build, or of the component's that failed
	component_logs TEXT NOT NULL DEFAULT '[]', -- JSON: paths, in the job's order
	artifacts TEXT, -- a tarball
	seconds REAL NOT NULL, -- with its share of the components' build
	built_at INTEGER NOT NULL,
	CHECK ((outcome = 'ok') = (payload IS NOT NULL))
) STRICT;
CREATE INDEX build_by_point ON build (point, benchmark, recipe);
CREATE INDEX build_by_benchmark ON build (benchmark, id);

CREATE TABLE board (
	id INTEGER PRIMARY KEY,
	name TEXT NOT NULL UNIQUE,
	-- Standard deviations of one run, as fractions, beyond counting noise.
	noise_common REAL NOT NULL DEFAULT 0, -- shared by all functions of the run
	noise_own REAL NOT NULL DEFAULT 0, -- of each function by itself
	noise_runs REAL NOT NULL DEFAULT 0, -- runs behind the estimate; 0: not known yet
	state TEXT NOT NULL DEFAULT 'up' CHECK (state IN ('up', 'retrying', 'set_aside')),
	problem TEXT, -- the last fault
	faults INTEGER NOT NULL DEFAULT 0, -- since its last whole pair of runs
	failing_since INTEGER,
	needs_repair INTEGER NOT NULL DEFAULT 0, -- 1: that fault will not pass by itself
	retry_at REAL NOT NULL DEFAULT 0,
	worked_at INTEGER -- when it last finished a pair
) STRICT;

-- Only whole runs are stored. Costs are summed over the repeats.
CREATE TABLE run (
	id INTEGER PRIMARY KEY,
	benchmark INTEGER NOT NULL REFERENCES benchmark,
	point INTEGER NOT NULL REFERENCES point,
	payload INTEGER REFERENCES payload, -- NULL if imported
	board INTEGER NOT NULL REFERENCES board,
	outcome TEXT NOT NULL CHECK (outcome IN ('ok', 'crashed', 'wrong_output', 'timed_out')),
	detail TEXT, -- what went wrong
	repeat INTEGER NOT NULL CHECK (repeat >= 1), -- passes over the benchmark's invocations
	event TEXT,
	period INTEGER, -- events a sample, where it is fixed and known
	samples INTEGER NOT NULL,
	weight INTEGER NOT NULL, -- the samples' periods, summed
	unresolved INTEGER NOT NULL, -- samples in no named function
	lost INTEGER NOT NULL,
	throttled INTEGER NOT NULL,
	instructions INTEGER, -- where the board has counters
	cycles INTEGER,
	seconds REAL,
	environment TEXT, -- JSON: node, architecture, kernel, governor, frequency, temperature, load
	recording TEXT, -- the whole profile, with offsets and call chains
	ran_at INTEGER NOT NULL
) STRICT;
CREATE INDEX run_by_benchmark ON run (benchmark, point);
CREATE INDEX run_by_payload ON run (payload, benchmark);

-- A function with its clones, by its demangled name.
CREATE TABLE function (
	id INTEGER PRIMARY KEY,
	benchmark INTEGER NOT NULL REFERENCES benchmark,
	name TEXT NOT NULL,
	object TEXT NOT NULL,
	UNIQUE (benchmark, name, object)
) STRICT;

-- Self cost. By far the largest table, so it has no second index: go through run.
CREATE TABLE count (
	run INTEGER NOT NULL REFERENCES run,
	function INTEGER NOT NULL REFERENCES function,
	samples INTEGER NOT NULL,
	weight INTEGER, -- NULL where it is samples * run.period
	PRIMARY KEY (run, function)
) STRICT, WITHOUT ROWID;

-- The calls that carried a run's cost, where it has call chains.
CREATE TABLE call (
	run INTEGER NOT NULL REFERENCES run,
	caller INTEGER NOT NULL REFERENCES function,
	callee INTEGER NOT NULL REFERENCES function,
	PRIMARY KEY (run, caller, callee)
) STRICT, WITHOUT ROWID;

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
JOIN point ON point.id = run.point
JOIN board ON board.id = run.board;

-- SELECT * FROM function_history WHERE benchmark = 'regex' AND function = 'find_class';
CREATE VIEW function_history AS
SELECT job, benchmark, function, object, sha, datetime(committed_at, 'unixepoch') AS committed,
	board, event, count(*) AS runs, round(avg(samples), 1) AS samples,
	round(avg(share), 4) AS share
FROM function_runs
GROUP BY job, benchmark, function, object, point, board, event
ORDER BY committed_at, point;

CREATE VIEW benchmark_history AS
SELECT job.name AS job, benchmark.name AS benchmark, point.sha,
	datetime(point.committed_at, 'unixepoch') AS committed, board.name AS board, run.event,
	count(*) AS runs, round(avg(1.0 * run.samples / run.repeat), 1) AS samples,
	avg(run.seconds / run.repeat) AS seconds
FROM job
JOIN benchmark ON benchmark.job = job.id
JOIN run ON run.benchmark = benchmark.id AND run.outcome = 'ok'
JOIN point ON point.id = run.point
JOIN board ON board.id = run.board
GROUP BY job.name, benchmark.name, point.id, board.name, run.event
ORDER BY point.committed_at, point.id;
