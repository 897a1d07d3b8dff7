-- Pull requests that the daemon tries, and a channel of the outbox for its answers.

-- For each job that has reviews: when it looks at the forge.
CREATE TABLE review_poll (
	job INTEGER PRIMARY KEY REFERENCES job,
	poll_at REAL NOT NULL, -- 0: at once
	problem TEXT -- of the last look
) STRICT;

-- One commit of a pull request, under one setting of the label.
CREATE TABLE review (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	project TEXT NOT NULL, -- its URL on the forge
	number INTEGER NOT NULL,
	head TEXT NOT NULL,
	label_event INTEGER NOT NULL, -- the forge's id for that setting; 0 if it is not known
	-- unapproved: the label is older than the commit. dropped: it ended without an answer.
	state TEXT NOT NULL
		CHECK (state IN ('unapproved', 'waiting', 'running', 'answered', 'dropped')),
	hunt INTEGER REFERENCES hunt,
	faults INTEGER NOT NULL DEFAULT 0, -- tries in a row to fetch it that failed
	retry_at REAL NOT NULL DEFAULT 0,
	verdict TEXT, -- clear, regressed, unproven or trouble
	marker TEXT -- in its comment, which the next review edits if the verdict is the same
) STRICT;
CREATE INDEX review_by_pull ON review (job, project, number);
CREATE INDEX review_by_state ON review (state);

-- As in 010-notices.sql, with one more channel. There the body is a ForgePost, and the recipient
-- a commit or a pull request.
CREATE TABLE new_message (
	id INTEGER PRIMARY KEY,
	job INTEGER NOT NULL REFERENCES job,
	config INTEGER NOT NULL REFERENCES config,
	channel TEXT NOT NULL CHECK (channel IN ('mail', 'file', 'webhook', 'forge')),
	kind TEXT NOT NULL,
	thread TEXT,
	message_id TEXT NOT NULL UNIQUE,
	subject TEXT NOT NULL,
	body TEXT,
	composed_at INTEGER NOT NULL,
	event TEXT NOT NULL,
	notice TEXT,
	job_config INTEGER REFERENCES config
) STRICT;
INSERT INTO new_message SELECT * FROM message;
DROP TABLE message;
ALTER TABLE new_message RENAME TO message;
CREATE INDEX message_by_thread ON message (thread, channel);
CREATE INDEX message_by_age ON message (job, composed_at);
CREATE INDEX message_by_event ON message (event);
