-- One row: when the engine last trimmed the state folder, and the newest rows of that time.
CREATE TABLE sweep (
	swept_at INTEGER NOT NULL,
	build INTEGER NOT NULL,
	run INTEGER NOT NULL
) STRICT;
INSERT INTO sweep VALUES (CAST(strftime('%s') AS INTEGER), 0, 0);
