#include "web/overview.h"

#include "web/parts.h"

json_t *overview_job_to_json(Page *page, const StatusJob *job)
{
	JobSummary summary = store_job_summary(page->store, page->arena, job->name);
	json_t *entry = record_to_json(RECORD(StatusJob), job);

	json_object_update_new(entry, record_to_json(RECORD(JobSummary), &summary));
	return entry;
}

void overview_write_job_state(Page *page, const StatusJob *job)
{
	part_state(page, job->stalled_at.is_set ? "stalled"
			 : job->problem         ? "problem"
						: status_describe_job(job));
	part_remark(page, job->problem);
	part_remark(page, job->notice);
}

void overview_write_progress(Page *page, const StatusHunt *hunt)
{
	/* No bar: how much is left depends on what the hunt will find. */
	html_add(page->out, "%s", page_keep(page, status_describe_effort(hunt)));
	part_remark(page, status_describe_pause(hunt));
	part_remark(page, hunt->problem);
}
