-- What people have been told, and what they have yet to be.

-- Events for which no message has been composed yet. Triggers add them, in the transaction that
-- makes them true, and the engine removes each in the one that stores its messages.
CREATE TABLE news (
	id INTEGER PRIMARY KEY,
	kind TEXT NOT NULL CHECK (kind IN ('regression', 'recovery', 'stall')),
	job INTEGER NOT NULL REFERENCES job,
	hunt INTEGER REFERENCES hunt, -- that is done, or that saw the recovery
	sha TEXT, -- the culprit from which the job recovered
	problem TEXT, -- why it could not be composed
	tried_config INTEGER REFERENCES config, -- the job's then; with another it is due at once
	retry_at REAL NOT NULL DEFAULT 0,
	UNIQUE (hunt, sha)
) STRICT;

CREATE TRIGGER news_of_hunt AFTER UPDATE OF state ON hunt
WHEN new.state = 'done' AND old.state != 'done' AND new.kind != 'reproduce'
	AND EXISTS (SELECT 1 FROM finding WHERE hunt = new.id)
BEGIN
	INSERT INTO news (kind, job, hunt) VALUES ('regression', new.job, new.id);
END;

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

CREATE TRIGGER news_of_stall AFTER UPDATE OF stalled_at ON watch
WHEN new.stalled_at IS NOT NULL AND old.stalled_at IS NULL
BEGIN
	INSERT INTO news (kind, job) VALUES ('stall', new.job);
END;

-- Composed once, so that every try sends the same bytes under the same id.
CREATE TABLE message (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	config INTEGER NOT NULL REFERENCES config, -- by which it was composed
	-- file: mail of a dry run, which is kept apart as nobody has read it
	channel TEXT NOT NULL CHECK (channel IN ('mail', 'file', 'webhook')),
	kind TEXT NOT NULL CHECK (kind IN ('regression', 'recovery', 'stall')),
	thread TEXT, -- "STATUS/COMMIT"; the first message of a channel with it starts the thread
	message_id TEXT NOT NULL UNIQUE,
	subject TEXT NOT NULL,
	body TEXT, -- NULL once every recipient has it
	composed_at INTEGER NOT NULL
) STRICT;
CREATE INDEX message_by_thread ON message (thread, channel);
CREATE INDEX message_by_age ON message (job, composed_at);

-- The findings that a report of a regression lists.
CREATE TABLE message_finding (
	finding INTEGER NOT NULL REFERENCES finding,
	message INTEGER NOT NULL REFERENCES message,
	PRIMARY KEY (finding, message)
) STRICT, WITHOUT ROWID;

-- A message on its way to one recipient.
CREATE TABLE delivery (
	id INTEGER PRIMARY KEY,
	message INTEGER NOT NULL REFERENCES message,
	recipient TEXT NOT NULL COLLATE NOCASE, -- an address; for a webhook, the job's name
	to_author INTEGER NOT NULL,
	state TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'sent', 'failed')),
	tries INTEGER NOT NULL DEFAULT 0,
	problem TEXT, -- of the last try
	tried_config INTEGER REFERENCES config, -- once the job has another, it is due at once
	retry_at REAL NOT NULL DEFAULT 0,
	ended_at INTEGER,
	UNIQUE (message, recipient)
) STRICT;
CREATE INDEX delivery_by_state ON delivery (state, ended_at);

-- Who has been told of which finding.
CREATE VIEW told AS
SELECT finding.id AS finding, finding.first_bad, finding.benchmark, finding.function,
	finding.status, finding.kind, finding.good_point, finding.triage, message.channel,
	message.composed_at, delivery.recipient
FROM finding
CROSS JOIN message_finding ON message_finding.finding = finding.id
CROSS JOIN message ON message.id = message_finding.message
CROSS JOIN delivery ON delivery.message = message.id;
