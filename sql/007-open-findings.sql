-- The real findings that are open, which the dashboard lists and counts at every visit. A query must
-- repeat the condition to the letter: see IS_OPEN in src/store/report.h.
CREATE INDEX newest_open_finding ON finding (id)
WHERE triage = 'open' AND status IN ('confirmed', 'narrowed', 'gradual');

CREATE INDEX open_finding_by_commit ON finding (first_bad, hunt, triage, status)
WHERE triage = 'open' AND status IN ('confirmed', 'narrowed', 'gradual');
