-- 1: the daemon starts it, on commits that come after those of its earlier ones.
ALTER TABLE hunt_kind ADD COLUMN is_in_order INTEGER NOT NULL DEFAULT 0;
UPDATE hunt_kind SET is_in_order = 1 WHERE name IN ('watch', 'anchor', 'backfill');

-- The commit that reverted or mended the culprit, where that is known.
ALTER TABLE finding ADD COLUMN fixed_by_commit TEXT REFERENCES revision;
