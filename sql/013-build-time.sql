-- Of the benchmark's own build command, as it ran beside whatever else did. NULL: not known.
ALTER TABLE build ADD COLUMN own_seconds REAL;
ALTER TABLE build ADD COLUMN own_cpu_seconds REAL; -- on this machine: next to none under Slurm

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
ORDER BY point.committed_at, point.id;
