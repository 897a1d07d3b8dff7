#include "report/choose.h"

#include "repo/history.h"
#include "sys/array.h"

enum { SHORTEST_ID = 4 };

bool report_check_id(const char *id, GError **error)
{
	size_t length = strlen(id);

	if (length >= SHORTEST_ID && length <= COMMIT_ID_LENGTH &&
	    strspn(id, "0123456789abcdefABCDEF") == length)
		return true;
	return error_set(error,
			 "\"%s\" is not a commit's id; give %d to %d of its hexadecimal digits, as "
			 "`bisect list` shows them",
			 id, SHORTEST_ID, COMMIT_ID_LENGTH);
}

static bool check_same(const char **chosen, const char *id, const char *start, GError **error)
{
	if (!commit_id_starts_with(id, start))
		return true;
	if (*chosen && !g_str_equal(*chosen, id))
		return error_set(error, "%s could be %s or %s; give more digits", start, *chosen,
				 id);
	*chosen = id;
	return true;
}

static bool check_unambiguous(const Reports *reports, const char *start, GError **error)
{
	const char *chosen = NULL;

	for (const Report *report = reports->reports;
	     report < ARRAY_END(reports->reports, reports->count); report++) {
		if (!check_same(&chosen, report->commit.id, start, error))
			return false;
		for (const ReportFinding **finding = report->findings; *finding; finding++)
			for (size_t i = 0; i < (*finding)->candidate_count; i++)
				if (!check_same(&chosen, (*finding)->candidates[i].id, start,
						error))
					return false;
	}
	return true;
}

Reports *reports_about(Store *store, const char *state, ReportQuery query, GError **error)
{
	Reports *reports = reports_load(store, state, &query, error);

	if (!reports || reports->count)
		return reports;
	reports_free(reports);
	query.of_any_kind = true;
	return reports_load(store, state, &query, error);
}

Reports *reports_choose(Store *store, const char *state, const ReportQuery *query, GError **error)
{
	g_autoptr(Reports) reports = report_check_id(query->commit, error)
					     ? reports_about(store, state, *query, error)
					     : NULL;

	if (!reports || !check_unambiguous(reports, query->commit, error))
		return NULL;
	if (reports->count)
		return g_steal_pointer(&reports);
	error_set(error,
		  "%s has no finding about %s%s%s; `bisect list` shows those that it has. To "
		  "reproduce one of another machine, give its mail or manifest with `bisect "
		  "reproduce --from`",
		  state, query->commit, query->job ? " in job " : "", query->job ? query->job : "");
	return NULL;
}
