-- More kinds of event, and messages that can be composed again if nobody accepted them.

CREATE TABLE new_news (
	id INTEGER PRIMARY KEY,
	kind TEXT NOT NULL, -- see event_names in src/store/outbox.c
	job INTEGER NOT NULL REFERENCES job,
	hunt INTEGER REFERENCES hunt, -- that is done, saw the recovery or was set aside
	sha TEXT, -- the culprit from which the job recovered, or the commit that broke a build
	problem TEXT, -- why it could not be composed
	tried_config INTEGER REFERENCES config, -- the job's then; with another it is due at once
	retry_at REAL NOT NULL DEFAULT 0,
	-- Nobody gets two messages of one event in one thread, however often it is put here.
	event TEXT NOT NULL UNIQUE DEFAULT (hex(randomblob(12))),
	benchmark TEXT, -- whose build broke
	cause TEXT, -- of that, or of setting the hunt aside
	since INTEGER, -- the period of a digest
	until INTEGER,
	repeat_config INTEGER REFERENCES config, -- set if it is composed again, and by this
	UNIQUE (hunt, sha)
) STRICT;
INSERT INTO new_news (id, kind, job, hunt, sha, problem, tried_config, retry_at) SELECT * FROM news;
DROP TABLE news;
ALTER TABLE new_news RENAME TO news;

-- Composed once, so that every try sends the same bytes under the same id.
CREATE TABLE new_message (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	config INTEGER NOT NULL REFERENCES config, -- by which it was composed
	-- file: mail of a dry run, which is kept apart as nobody has read it
	channel TEXT NOT NULL CHECK (channel IN ('mail', 'file', 'webhook')),
	kind TEXT NOT NULL, -- as in news
	thread TEXT, -- "STATUS/COMMIT"; the first message of a channel with it starts the thread
	message_id TEXT NOT NULL UNIQUE,
	subject TEXT NOT NULL,
	body TEXT, -- NULL once every recipient has it
	composed_at INTEGER NOT NULL,
	event TEXT NOT NULL, -- as in news
	notice TEXT, -- JSON: the rest of its row of news; NULL if that was not kept
	job_config INTEGER REFERENCES config -- the job's then; with another, failures are tried again
) STRICT;
INSERT INTO new_message SELECT *, message_id,
	(SELECT json_object('hunt', finding.hunt) FROM message_finding
		JOIN finding ON finding.id = finding JOIN hunt ON hunt.id = finding.hunt
		WHERE message.body IS NOT NULL AND message = message.id AND hunt.job = message.job
		ORDER BY hunt.id DESC),
	config
FROM message;
DROP TABLE message;
ALTER TABLE new_message RENAME TO message;
CREATE INDEX message_by_thread ON message (thread, channel);
CREATE INDEX message_by_age ON message (job, composed_at);
CREATE INDEX message_by_event ON message (event);

-- 1: the last try met a refusal that waiting will not cure, such as of the login.
ALTER TABLE delivery ADD COLUMN is_denied INTEGER NOT NULL DEFAULT 0;
-- 1: it failed, and is not to be sent again.
ALTER TABLE delivery ADD COLUMN is_dropped INTEGER NOT NULL DEFAULT 0;
UPDATE delivery SET is_dropped = 1 WHERE state = 'failed' AND ended_at < unixepoch('now', '-7 days');

-- Who has been told of which finding, or is about to be.
DROP VIEW told;
CREATE VIEW told AS
SELECT finding.id AS finding, finding.first_bad, finding.benchmark, finding.function,
	finding.status, finding.kind, finding.good_point, finding.triage, message.channel,
	message.composed_at, delivery.recipient
FROM finding
CROSS JOIN message_finding ON message_finding.finding = finding.id
CROSS JOIN message ON message.id = message_finding.message
CROSS JOIN delivery ON delivery.message = message.id
WHERE delivery.state != 'failed';

-- Deliveries that wait or have failed. is_unheard: nobody has accepted the event, where an author
-- does not stand in for the job's own addresses. Other failures are forgotten after a week.
CREATE VIEW undelivered AS
SELECT * FROM (
	SELECT delivery.*, NOT EXISTS (
		SELECT 1 FROM message AS same CROSS JOIN delivery AS other ON other.message = same.id
		WHERE same.event = message.event AND same.thread IS message.thread
			AND same.channel = message.channel AND +other.state = 'sent'
			AND other.to_author <= delivery.to_author) AS is_unheard
	FROM delivery CROSS JOIN message ON message.id = delivery.message
	WHERE state IN ('failed', 'waiting') AND NOT is_dropped)
WHERE state = 'waiting' OR is_unheard OR ended_at > unixepoch('now', '-7 days');

-- For each job that asks for digests: when the period of its next one began.
CREATE TABLE digest (
	job INTEGER PRIMARY KEY REFERENCES job,
	since INTEGER NOT NULL
) STRICT;
