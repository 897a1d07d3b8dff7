-- What the daemon has yet to judge, what was won back, and culprits that were rewritten.

INSERT INTO hunt_kind (name, mails, mails_authors, is_history, is_triaged, priority) VALUES
	('catch_up', 1, 1, 1, 1, 20), -- commits that the baseline has passed, for some benchmarks
	('breakage', 0, 0, 1, 0, 20), -- builds only: from which commit a benchmark does not build
	('recovery', 0, 0, 1, 0, 20); -- from the newer end to the older: which commit was the fix

-- 1: the last look or hunt left work that the next look can begin at once.
ALTER TABLE watch ADD COLUMN has_more INTEGER NOT NULL DEFAULT 0;

-- The ledger. A stretch of commits enters it, for each benchmark, when the daemon begins a hunt,
-- and leaves it only when that benchmark has judged them or a person drops it. All else up to a
-- job's baseline has been judged.
CREATE TABLE unjudged (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	job INTEGER NOT NULL REFERENCES job,
	benchmark INTEGER NOT NULL REFERENCES benchmark,
	good INTEGER NOT NULL REFERENCES point, -- the commits after this one
	bad INTEGER NOT NULL REFERENCES point, -- up to this one
	kind TEXT NOT NULL REFERENCES hunt_kind, -- of the hunt that is to try next
	hunt INTEGER REFERENCES hunt, -- that is trying now
	-- What stopped the last try: the build or the run at an end, an error, or something else.
	fault TEXT NOT NULL DEFAULT 'none' CHECK (fault IN
		('none', 'good_build', 'bad_build', 'good_run', 'bad_run', 'error', 'other',
		'cut_short')), -- the hunt's budget or time ran out before its verdict
	reason TEXT, -- the same for people
	is_located INTEGER NOT NULL DEFAULT 0, -- 1: the commit at which the build changes is known
	is_dormant INTEGER NOT NULL DEFAULT 0, -- 1: the job no longer has the benchmark
	config INTEGER REFERENCES config, -- of the last try; with another it is due at once
	tries INTEGER NOT NULL DEFAULT 0,
	retry_at REAL NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX unjudged_by_hunt ON unjudged (hunt, benchmark);
CREATE INDEX unjudged_by_job ON unjudged (job, hunt);

INSERT INTO unjudged (job, benchmark, good, bad, kind, hunt)
SELECT job, benchmark, good, bad, iif(kind = 'watch', 'catch_up', kind), hunt
FROM hunt JOIN hunt_benchmark ON hunt = hunt.id
WHERE kind IN ('watch', 'backfill') AND state IN ('running', 'blocked');

-- What one commit won back of one finding.
CREATE TABLE recovery (
	id INTEGER PRIMARY KEY,
	finding INTEGER NOT NULL REFERENCES finding,
	hunt INTEGER NOT NULL REFERENCES hunt, -- that found it
	point INTEGER NOT NULL REFERENCES point, -- the first that is known to be better
	component TEXT NOT NULL, -- the one that moved to reach it
	sha TEXT REFERENCES revision, -- the fix; NULL if it is one of several commits
	gain REAL NOT NULL, -- the logarithm of the cost before over the cost after; 0 for a failure
	won_back REAL NOT NULL, -- the share of the finding's cost, with earlier recoveries; at most 1
	closes INTEGER NOT NULL -- 1: the finding is fixed
) STRICT;
CREATE INDEX recovery_by_finding ON recovery (finding);
CREATE INDEX recovery_by_point ON recovery (point);

DROP TRIGGER news_of_recovery;
CREATE TRIGGER news_of_recovery AFTER INSERT ON recovery
BEGIN
	INSERT INTO news (kind, job, hunt, sha)
	SELECT 'recovery', job, new.hunt, first_bad FROM finding
	JOIN benchmark ON benchmark.id = finding.benchmark WHERE finding.id = new.finding
	ON CONFLICT DO NOTHING;
END;

-- Of each confirmed culprit.
CREATE TABLE patch (
	sha TEXT PRIMARY KEY REFERENCES revision,
	patch_id TEXT NOT NULL -- equal for commits that make the same change, wherever they are applied
) STRICT, WITHOUT ROWID;

-- Of a culprit that was rebased or cherry-picked: first_bad of its earliest copy.
ALTER TABLE finding ADD COLUMN same_as TEXT REFERENCES revision;
CREATE INDEX finding_by_original ON finding (same_as) WHERE same_as IS NOT NULL;
-- 1: a force-push took its commit out of the job's history.
ALTER TABLE finding ADD COLUMN is_dropped INTEGER NOT NULL DEFAULT 0;
-- 1: and a later finding carries it on, in its place in the lists.
ALTER TABLE finding ADD COLUMN is_superseded INTEGER NOT NULL DEFAULT 0;
