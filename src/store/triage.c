#include "store/triage.h"

void store_triage(Store *store, int64_t finding, const char *triage, const char *note,
		  const char *user)
{
	store_exec(store,
		   "UPDATE finding SET triage = ?2, triaged_at = strftime('%s'),"
		   " triaged_by = ?4,"
		   " triage_note = nullif(coalesce(?3, iif(triage = ?2, triage_note, NULL)), ''),"
		   " fixed_by_commit = iif(?2 != 'fixed' AND fixed_by, NULL, fixed_by_commit),"
		   " fixed_by = iif(?2 = 'fixed', fixed_by, NULL)"
		   " WHERE (first_bad, benchmark, function, status, metric, score) IS"
		   " (SELECT first_bad, benchmark, function, status, metric, score FROM finding"
		   " WHERE id = ?1)"
		   " AND (SELECT is_triaged FROM hunt JOIN hunt_kind ON name = hunt.kind"
		   " WHERE id = finding.hunt)",
		   sql_int(finding), sql_text(triage), sql_text(note), sql_text(user));
}
