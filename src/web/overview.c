#include "web/overview.h"

#include "actions/status.h"
#include "report/status.h"
#include "store/browse.h"
#include "web/parts.h"

json_t *overview_load(Store *store, const char *state)
{
	json_t *overview = status_gather(store, state), *job;

	EACH (job, json_object_get(overview, "jobs"))
		json_object_update_new(job, store_job_summary(store, json_get_text(job, "name")));
	return overview;
}

json_t *overview_find(const json_t *overview, const char *key, const char *member, json_t *value)
{
	g_autoptr(json_t) wanted = value;
	json_t *entry;

	EACH (entry, json_object_get(overview, key))
		if (json_equal(json_object_get(entry, member), wanted))
			return entry;
	return NULL;
}

void overview_write_job_state(Page *page, const json_t *job)
{
	const char *problem = json_get_text(job, "problem");

	part_state(page, json_get_integer(job, "stalled_at") ? "stalled"
			 : problem                           ? "problem"
							     : status_describe_job(job));
	part_remark(page, problem);
	part_remark(page, json_get_text(job, "notice"));
}

void overview_write_progress(Page *page, const json_t *hunt)
{
	int done = (int)(json_get_integer(hunt, "builds") + json_get_integer(hunt, "runs"));
	int left =
		(int)(json_get_integer(hunt, "builds_left") + json_get_integer(hunt, "runs_left"));

	html_add(page->out, "<progress value=\"%d\" max=\"%d\"></progress> %s", done,
		 MAX(done + left, 1), page_keep(page, status_describe_effort(hunt)));
	part_remark(page, status_describe_pause(hunt));
	part_remark(page, json_get_text(hunt, "problem"));
}
