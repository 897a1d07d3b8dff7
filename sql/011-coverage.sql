-- What a hunt could not judge, so that it is never taken for an all-clear.

-- If it is too noisy: about how many of its runs would settle it. 0: more would not help.
ALTER TABLE hunt_benchmark ADD COLUMN runs_needed INTEGER NOT NULL DEFAULT 0;
-- Of payloads that otherwise run: the benchmark is flaky.
ALTER TABLE hunt_benchmark ADD COLUMN failed_runs INTEGER NOT NULL DEFAULT 0;

-- The benchmarks that a hunt was asked about, and went on without.
CREATE TABLE left_out (
	hunt INTEGER NOT NULL REFERENCES hunt,
	benchmark INTEGER NOT NULL REFERENCES benchmark,
	cause TEXT NOT NULL,
	PRIMARY KEY (hunt, benchmark)
) STRICT, WITHOUT ROWID;

INSERT OR IGNORE INTO left_out
SELECT hunt.id, benchmark.id, substr(text, length(name || ' was not judged, as ') + 1)
FROM hunt_warning JOIN hunt ON hunt.id = hunt JOIN benchmark USING (job)
WHERE instr(text, name || ' was not judged, as ') = 1;
