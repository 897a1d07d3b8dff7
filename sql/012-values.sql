-- What a run shows beside its samples. NULL: not measured. Like counts, these sum over the repeats.
ALTER TABLE run ADD COLUMN work REAL; -- units of work, as the benchmark printed them
ALTER TABLE run ADD COLUMN user_seconds REAL; -- of processors, over all threads and children
ALTER TABLE run ADD COLUMN kernel_seconds REAL;
ALTER TABLE run ADD COLUMN waiting_seconds REAL; -- elapsed while all, or the busy ones, were blocked
ALTER TABLE run ADD COLUMN stolen_seconds REAL; -- elapsed because the board ran something else
ALTER TABLE run ADD COLUMN page_faults INTEGER;
ALTER TABLE run ADD COLUMN context_switches INTEGER; -- voluntary: the times that it had to wait
-- 1: its results are of a harness that fits its rounds to a set time, and it gave no work.
ALTER TABLE run ADD COLUMN is_fixed_in_time INTEGER NOT NULL DEFAULT 0;

-- One number for a whole run, whether or not the job judges it.
CREATE TABLE run_value (
	run INTEGER NOT NULL REFERENCES run,
	metric TEXT NOT NULL, -- elapsed (seconds, less the stolen), memory (peak bytes), score...
	score TEXT NOT NULL, -- its name; '' for the other metrics
	value REAL NOT NULL CHECK (value > 0), -- of one pass, and not divided by work
	unit TEXT, -- of a score, where its file gives one
	higher_is_better INTEGER NOT NULL,
	PRIMARY KEY (run, metric, score)
) STRICT, WITHOUT ROWID;

-- The kernel's busiest functions, where the board lets them be sampled.
CREATE TABLE kernel_count (
	run INTEGER NOT NULL REFERENCES run,
	function TEXT NOT NULL,
	seconds REAL NOT NULL, -- its share of run.kernel_seconds
	PRIMARY KEY (run, function)
) STRICT, WITHOUT ROWID;

ALTER TABLE finding ADD COLUMN score TEXT; -- its name, if the metric is score

-- 1: its runs look fixed in time, and it has neither work nor scores to be judged by.
ALTER TABLE hunt_benchmark ADD COLUMN is_fixed_in_time INTEGER NOT NULL DEFAULT 0;

-- The value that is too noisy for its threshold, if that is why the benchmark is.
ALTER TABLE hunt_benchmark ADD COLUMN noisy_metric TEXT;
ALTER TABLE hunt_benchmark ADD COLUMN noisy_score TEXT;

-- One row for each run and value, of one pass. Values of different boards do not compare.
CREATE VIEW value_runs AS
SELECT job.name AS job, benchmark.name AS benchmark, run_value.metric,
	nullif(run_value.score, '') AS score, point.sha,
	datetime(point.committed_at, 'unixepoch') AS committed, board.name AS board, run.id AS run,
	run_value.value,
	CASE run_value.metric WHEN 'memory' THEN 'bytes' WHEN 'elapsed' THEN 'seconds'
		WHEN 'build_time' THEN 'seconds' ELSE run_value.unit END AS unit,
	run_value.higher_is_better, nullif(run.work, 0) / run.repeat AS work
FROM job
CROSS JOIN benchmark ON benchmark.job = job.id
CROSS JOIN run ON run.benchmark = benchmark.id AND run.outcome = 'ok'
CROSS JOIN run_value ON run_value.run = run.id
CROSS JOIN point ON point.id = run.point AND point.variant = ''
JOIN board ON board.id = run.board;
