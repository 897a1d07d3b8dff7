-- Experiments on confirmed findings, and what they showed.

-- It searches for nothing. Its ends are the two sides of the finding that is its parent.
INSERT INTO hunt_kind (name, priority) VALUES ('experiment', -10);

-- One hunt's experiments on the findings that a culprit has in one benchmark.
CREATE TABLE experiment (
	hunt INTEGER PRIMARY KEY REFERENCES hunt,
	tell_by REAL NOT NULL, -- until when the report waits for it; 0 if a person asked for it
	is_late INTEGER NOT NULL DEFAULT 0, -- 1: the report went out without it
	progress TEXT NOT NULL -- JSON: see ExperimentProgress in src/store/cause.h
) STRICT;

CREATE TABLE cause (
	finding INTEGER PRIMARY KEY REFERENCES finding,
	experiment INTEGER REFERENCES experiment, -- the newest; NULL if it has had none
	-- JSON, each with what is behind its outcome: see src/store/cause.h
	layout TEXT NOT NULL,
	pass TEXT NOT NULL,
	revert TEXT NOT NULL
) STRICT;

CREATE INDEX cause_by_experiment ON cause (experiment) WHERE experiment IS NOT NULL;

-- One message follows a report, once the last of the experiments that it lacked has ended.
CREATE TRIGGER news_of_cause AFTER UPDATE OF state ON hunt
WHEN new.kind = 'experiment' AND old.state = 'running'
	AND new.state IN ('concluded', 'failed', 'blocked')
	AND (SELECT is_late FROM experiment WHERE hunt = new.id)
BEGIN
	INSERT INTO news (kind, job, hunt, sha, event)
	SELECT 'cause', new.job, new.id, first_bad, 'cause/' || new.id FROM finding AS own
	WHERE id = new.parent AND NOT EXISTS (SELECT 1 FROM finding
		CROSS JOIN hunt ON hunt.parent = finding.id
		CROSS JOIN experiment ON experiment.hunt = hunt.id
		WHERE finding.hunt = own.hunt AND first_bad = own.first_bad AND +state = 'running'
			AND is_late)
	ON CONFLICT DO NOTHING;
END;
