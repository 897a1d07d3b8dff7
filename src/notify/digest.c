/* A week of a job in one message. */
#include "store/digest.h"
#include "hunt/service.h"
#include "notify/draft.h"
#include "render/number.h"
#include "render/short_name.h"
#include "store/ledger.h"
#include "sys/text.h"

#include <math.h>

enum { WEEK = 7 * 24 * 3600, FIRST_MONDAY = 4 * 24 * 3600 /* of Unix time */ };
enum { MOST_LISTED = 30, LONGEST_TEXT = 100 };

static const struct {
	const char *heading, *member;
} sections[] = {
	[DIGEST_NEW] = {"New", "new"},
	[DIGEST_FIXED] = {"Fixed", "fixed"},
	[DIGEST_OPEN] = {"Still open from before", "open"},
	[DIGEST_GAINS] = {"Gains", "gains"},
};

bool digests_schedule(Engine *engine, GError **error)
{
	Store *store = engine_store(engine);
	int64_t now = (int64_t)engine_now(engine);
	GHashTableIter jobs;
	void *id, *config;

	if (!service_is_daemon(engine))
		return true;
	g_hash_table_iter_init(&jobs, service_of(engine)->followed);
	while (g_hash_table_iter_next(&jobs, &id, &config)) {
		const Job *job = engine_job(engine, KEY_TO_ID(config), error);

		if (!job)
			return false;
		if (!job->mail.digest) {
			store_digest_stop(store, KEY_TO_ID(id));
			continue;
		}

		int64_t monday = now - (now - FIRST_MONDAY) % WEEK;
		if (store_digest_since(store, KEY_TO_ID(id), now) < monday)
			store_digest_add(store, KEY_TO_ID(id), now);
		if (!service_of(engine)->once)
			engine_wake_at(engine, (double)(monday + WEEK));
	}
	return true;
}

static void add_entry(GString *text, const DigestEntry *entry)
{
	const char *what = entry->function        ? entry->function
			   : entry->score         ? entry->score
			   : isnan(entry->change) ? NULL
						  : entry->metric;
	g_autofree char *subject = text_clean_line(entry->subject, LONGEST_TEXT);
	g_autofree char *name = name_shorten(what);
	g_autofree char *function = text_clean_line(name, 0);
	g_autofree char *amount = isnan(entry->change)
					  ? g_strdelimit(g_strdup(entry->kind), "_", ' ')
				  : entry->is_new ? g_strdup("new")
						  : format_percent(entry->change);

	if (entry->subject)
		g_string_append_printf(text, "  %s %.*s %s\n", entry->component, REPORT_SHORT_ID,
				       entry->first_bad, subject);
	else
		g_string_append_printf(text, "  %s, somewhere in %.*s..%.*s\n", entry->component,
				       REPORT_SHORT_ID, entry->last_good, REPORT_SHORT_ID,
				       entry->first_bad);
	g_string_append_printf(text, "    %s%s%s: %s", function, *function ? " in " : "",
			       entry->benchmark, amount);
	if (entry->others)
		g_string_append_printf(text, ", and %" G_GINT64_FORMAT " more", entry->others);
	if (entry->fixed_by)
		g_string_append_printf(text, "; fixed by %.*s", REPORT_SHORT_ID, entry->fixed_by);
	else if (!g_str_equal(entry->triage, "open"))
		g_string_append_printf(text, "; %s", entry->triage);
	g_string_append_c(text, '\n');
}

static void add_heading(GString *text, const char *heading, size_t count)
{
	if (count > MOST_LISTED)
		g_string_append_printf(text, "\n%s: %zu, of which the first %d are\n\n", heading,
				       count, MOST_LISTED);
	else if (count)
		g_string_append_printf(text, "\n%s: %zu\n\n", heading, count);
	else
		g_string_append_printf(text, "\n%s: none\n", heading);
}

static size_t add_section(const Notice *notice, DigestSection section, GString *text, json_t *event)
{
	const NoticeRow *row = notice->row;
	size_t count;
	const DigestEntry *entries = store_digest_entries(notice->store, notice->arena, row->job,
							  section, row->since, row->until, &count);

	add_heading(text, sections[section].heading, count);
	for (size_t i = 0; i < MIN(count, MOST_LISTED); i++)
		add_entry(text, &entries[i]);
	json_object_set_new(event, sections[section].member,
			    records_to_json(RECORD(DigestEntry), entries, count));
	return count;
}

/* Commits that merely wait for their hunt are no debt. */
static size_t add_owed(const Notice *notice, GString *text, json_t *event)
{
	size_t all, count = 0;
	const Unjudged *owed = store_unjudged(notice->store, notice->arena, notice->row->job, &all);

	while (count < all && owed[count].is_stuck)
		count++;
	add_heading(text, "Owed a verdict", count);
	for (size_t i = 0; i < MIN(count, MOST_LISTED); i++) {
		g_autofree char *redacted = text_redact(owed[i].reason ? owed[i].reason : "");
		g_autofree char *reason = text_clean_line(redacted, 2 * LONGEST_TEXT);

		g_string_append_printf(text, "  %s, for %.*s..%.*s\n    %s\n", owed[i].benchmark,
				       REPORT_SHORT_ID, owed[i].from, REPORT_SHORT_ID, owed[i].to,
				       reason);
	}
	json_object_set_new(event, "unjudged", records_to_json(RECORD(Unjudged), owed, count));
	return count;
}

bool notify_digest(const Notice *notice, GError **error)
{
	const NoticeRow *row = notice->row;
	g_autofree char *since = text_time(row->since), *until = text_time(row->until);
	g_autoptr(GString) text = g_string_new(NULL);
	json_t *event = json_pack("{s:I, s:I}", "since", (json_int_t)row->since, "until",
				  (json_int_t)row->until);
	size_t counts[DIGEST_SECTIONS];

	g_string_printf(text, "Job %s, from %s to %s.\n", notice->job->name, since, until);
	for (DigestSection section = 0; section < DIGEST_SECTIONS; section++)
		counts[section] = add_section(notice, section, text, event);
	size_t owed = add_owed(notice, text, event);
	if (notice->job->dashboard_url)
		g_string_append_printf(text, "\nDashboard: %s\n", notice->job->dashboard_url);

	g_autofree char *title = g_strdup_printf(
		"The week of %s: %zu new, %zu fixed, %zu still open, %zu owed", notice->job->name,
		counts[DIGEST_NEW], counts[DIGEST_FIXED], counts[DIGEST_OPEN], owed);
	const Draft draft = {.to = (const char *const *)notice->job->mail.to,
			     .subject = title,
			     .text = text->str};
	draft_queue_event(notice, &draft, event);
	return draft_queue_mail(notice, &draft, error);
}
