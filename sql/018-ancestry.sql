-- History follows ancestry, which commit times do not: a rebased series shares one, a clock can be
-- wrong, and the commits of a branch are older than their merge.

-- History's order is (place, point). A place is a commit time in units of 2^-28 s, raised to lie
-- a step of 2^16 after the place of the point before: see src/repo/place.h.
CREATE TABLE point_order (
	point INTEGER PRIMARY KEY REFERENCES point,
	job INTEGER NOT NULL,
	place INTEGER NOT NULL,
	-- Set for a point of a merged branch, which lies just before its merge: where the branch forked.
	fork INTEGER REFERENCES point
) STRICT;
CREATE INDEX point_order_by_place ON point_order (job, place);

CREATE TRIGGER order_of_point AFTER INSERT ON point
BEGIN
	INSERT INTO point_order (point, job, place)
	VALUES (new.id, new.job, max(0, min(new.committed_at, 1 << 33)) << 28);
END;

INSERT INTO point_order (point, job, place)
SELECT id, job, max(0, min(committed_at, 1 << 33)) << 28 FROM point;

CREATE TEMP TABLE step AS
SELECT DISTINCT one.point AS earlier, next.point AS later
FROM hunt JOIN hunt_kind ON name = kind JOIN line_point AS one ON one.hunt = hunt.id
JOIN line_point AS next ON next.hunt = one.hunt AND next.merge = 0
	AND next.position = one.position + 1
WHERE is_history AND one.merge = 0;
CREATE INDEX temp.step_by_earlier ON step (earlier);

WITH RECURSIVE raised (point, place) AS (
	SELECT point, place FROM point_order WHERE point NOT IN (
		SELECT later FROM step JOIN point_order AS a ON a.point = earlier
		JOIN point_order AS b ON b.point = later WHERE a.place >= b.place)
	UNION
	SELECT later, raised.place + (1 << 16) FROM raised JOIN step ON earlier = raised.point
	JOIN point_order AS own ON own.point = later WHERE own.place <= raised.place)
UPDATE point_order SET place = highest.place
FROM (SELECT point, max(place) AS place FROM raised GROUP BY point) AS highest
WHERE highest.point = point_order.point;
DROP TABLE step;

-- A branch shares out the step before its merge; one that was merged into a branch, a part of that.
WITH RECURSIVE branch AS (
	SELECT line.*, count(*) OVER whole AS length,
		(SELECT point FROM line_point AS start WHERE start.hunt = line.hunt
			AND start.merge = line.merge AND start.position < line.position
			AND start.component IS NULL ORDER BY start.position DESC) AS fork
	FROM hunt JOIN hunt_kind ON name = kind JOIN line_point AS line ON line.hunt = hunt.id
	WHERE is_history AND merge != 0 WINDOW whole AS (PARTITION BY hunt, merge)),
placed (hunt, point, place, room, fork, depth) AS (
	SELECT hunt, point, place, 1 << 16, NULL, 0 FROM line_point JOIN point_order USING (point)
	WHERE merge = 0 AND is_merge
	UNION
	SELECT branch.hunt, branch.point, place - (length - position) * max(room / (length + 1), 1),
		room / (length + 1), branch.fork, depth + 1
	FROM placed JOIN branch ON branch.hunt = placed.hunt AND branch.merge = placed.point
	WHERE component NOT NULL AND depth < 16)
UPDATE point_order SET (place, fork) = (placed.place, placed.fork)
FROM placed WHERE placed.point = point_order.point AND depth > 0;

-- The points at which each benchmark was built or run, in history's order, so that a stretch of
-- history is found without reading the rest. Triggers keep it.
CREATE TABLE new_history (
	benchmark INTEGER NOT NULL,
	place INTEGER NOT NULL, -- this and job are the point's
	point INTEGER NOT NULL,
	job INTEGER NOT NULL,
	PRIMARY KEY (benchmark, place, point)
) STRICT, WITHOUT ROWID;
INSERT INTO new_history SELECT benchmark, place, point, history.job
FROM history JOIN point_order USING (point);
DROP TABLE history;
ALTER TABLE new_history RENAME TO history;
CREATE INDEX history_by_job ON history (job, place, point);

CREATE TRIGGER history_of_order AFTER UPDATE OF place ON point_order
BEGIN
	UPDATE history SET place = new.place
	WHERE job = old.job AND place = old.place AND point = old.point;
END;

DROP TRIGGER history_of_build;
CREATE TRIGGER history_of_build AFTER INSERT ON observation
WHEN new.build IS NOT NULL
	AND (SELECT is_history FROM hunt JOIN hunt_kind ON name = kind WHERE id = new.hunt)
BEGIN
	INSERT INTO history SELECT benchmark, place, point.id, point.job
	FROM build JOIN point ON point.id = build.point JOIN point_order ON point_order.point = point.id
	WHERE build.id = new.build AND variant = '' ON CONFLICT DO NOTHING;
END;

DROP TRIGGER history_of_run;
CREATE TRIGGER history_of_run AFTER INSERT ON run WHEN new.payload IS NULL
BEGIN
	INSERT INTO history SELECT new.benchmark, place, id, point.job
	FROM point JOIN point_order ON point_order.point = id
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
CROSS JOIN history ON history.benchmark = benchmark.id
CROSS JOIN run ON run.benchmark = benchmark.id AND run.point = history.point
CROSS JOIN count ON count.run = run.id AND count.function = function.id
CROSS JOIN point ON point.id = run.point
JOIN board ON board.id = run.board
ORDER BY history.place, history.point, run.id;

DROP VIEW function_history;
-- SELECT * FROM function_history WHERE benchmark = 'regex' AND function = 'find_class';
-- It does not read function_runs: SQLite would sort all of that before it applies such a condition.
CREATE VIEW function_history AS
SELECT job.name AS job, benchmark.name AS benchmark, function.name AS function, function.object,
	point.sha, datetime(point.committed_at, 'unixepoch') AS committed, board.name AS board,
	run.event, count(*) AS runs, round(avg(1.0 * count.samples / run.repeat), 1) AS samples,
	round(avg(1.0 * coalesce(count.weight, count.samples * run.period) / run.weight), 4) AS share
FROM job
CROSS JOIN benchmark ON benchmark.job = job.id
CROSS JOIN function ON function.benchmark = benchmark.id
CROSS JOIN history ON history.benchmark = benchmark.id
CROSS JOIN run ON run.benchmark = benchmark.id AND run.point = history.point
CROSS JOIN count ON count.run = run.id AND count.function = function.id
CROSS JOIN point ON point.id = run.point
JOIN board ON board.id = run.board
GROUP BY job.name, benchmark.name, function.name, function.object, point.id, board.name, run.event
ORDER BY history.place, point.id;

DROP VIEW benchmark_history;
CREATE VIEW benchmark_history AS
SELECT job.name AS job, benchmark.name AS benchmark, point.sha,
	datetime(point.committed_at, 'unixepoch') AS committed, board.name AS board, run.event,
	count(*) AS runs, round(avg(1.0 * run.samples / run.repeat), 1) AS samples,
	avg(run.seconds / run.repeat) AS seconds
FROM job
JOIN benchmark ON benchmark.job = job.id
JOIN history ON history.benchmark = benchmark.id
JOIN run ON run.benchmark = benchmark.id AND run.point = history.point AND run.outcome = 'ok'
JOIN point ON point.id = run.point
JOIN board ON board.id = run.board
GROUP BY job.name, benchmark.name, point.id, board.name, run.event
ORDER BY history.place, point.id;

DROP VIEW value_runs;
-- One row for each run and value, of one pass. Values of different boards do not compare.
CREATE VIEW value_runs AS
SELECT job.name AS job, benchmark.name AS benchmark, run_value.metric,
	nullif(run_value.score, '') AS score, point.sha,
	datetime(point.committed_at, 'unixepoch') AS committed, board.name AS board, run.id AS run,
	run_value.value,
	CASE run_value.metric WHEN 'memory' THEN 'bytes' WHEN 'elapsed' THEN 'seconds'
		WHEN 'build_time' THEN 'seconds' ELSE run_value.unit END AS unit,
	run_value.higher_is_better, nullif(run.work, 0) / run.repeat AS work, history.place
FROM job
CROSS JOIN benchmark ON benchmark.job = job.id
CROSS JOIN history ON history.benchmark = benchmark.id
CROSS JOIN run ON run.benchmark = benchmark.id AND run.point = history.point AND run.outcome = 'ok'
CROSS JOIN run_value ON run_value.run = run.id
CROSS JOIN point ON point.id = run.point
JOIN board ON board.id = run.board
ORDER BY history.place, point.id, run.id;

DROP VIEW build_history;
-- Stored whether or not the job judges it. Builds that are timed in pairs are runs of the
-- benchmark NAME/build-time.
CREATE VIEW build_history AS
SELECT job.name AS job, benchmark.name AS benchmark, point.sha,
	datetime(point.committed_at, 'unixepoch') AS committed, count(*) AS builds,
	avg(build.own_seconds) AS build_time
FROM job
JOIN benchmark ON benchmark.job = job.id AND benchmark.name NOT GLOB '*/build-time'
JOIN history ON history.benchmark = benchmark.id
JOIN point ON point.id = history.point
JOIN build ON build.point = point.id AND build.benchmark = benchmark.id
WHERE build.outcome = 'ok' AND build.own_seconds IS NOT NULL AND NOT build.is_void
GROUP BY job.name, benchmark.name, point.id
ORDER BY history.place, point.id;

-- Who set its triage: a user of the dashboard or of the machine. NULL: the daemon, or not known.
ALTER TABLE finding ADD COLUMN triaged_by TEXT;

-- For a job's page, which lists tries apart and names their pull requests.
CREATE INDEX hunt_by_kind ON hunt (job, kind, id);
CREATE INDEX review_by_hunt ON review (hunt);
