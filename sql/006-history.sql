-- The points at which each benchmark was built or run, in history's order, so that a stretch of
-- history is found without reading the rest. Triggers keep it.
CREATE TABLE history (
	benchmark INTEGER NOT NULL,
	committed_at INTEGER NOT NULL, -- this and job are the point's
	point INTEGER NOT NULL,
	job INTEGER NOT NULL,
	PRIMARY KEY (benchmark, committed_at, point)
) STRICT, WITHOUT ROWID;
CREATE INDEX history_by_job ON history (job, committed_at, point);

CREATE TRIGGER history_of_build AFTER INSERT ON build
BEGIN
	INSERT INTO history SELECT new.benchmark, committed_at, id, job FROM point
	WHERE id = new.point ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER history_of_run AFTER INSERT ON run
BEGIN
	INSERT INTO history SELECT new.benchmark, committed_at, id, job FROM point
	WHERE id = new.point ON CONFLICT DO NOTHING;
END;

INSERT INTO history SELECT benchmark, committed_at, point, job
FROM (SELECT benchmark, point FROM build UNION SELECT benchmark, point FROM run)
JOIN point ON point.id = point;

CREATE INDEX finding_by_point ON finding (bad_point, benchmark);

-- An index ends in the id, so these give the newest findings of a kind without a sort.
CREATE INDEX newest_finding_by_status ON finding (status);
CREATE INDEX newest_finding_by_triage ON finding (triage);
