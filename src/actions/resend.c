#include "actions/resend.h"

#include "scheduler/wakeup.h"
#include "store/browse.h"
#include "store/resend.h"
#include "sys/text.h"

enum { LONGEST_SUBJECT = 200 };

bool messages_resend(Store *store, const char *state, const char *const *jobs, bool drop,
		     int64_t *count, GError **error)
{
	int64_t (*act)(Store *, int64_t) = drop ? store_drop_undelivered : store_resend;

	store_begin(store);
	*count = *jobs ? 0 : act(store, 0);
	for (; *jobs; jobs++) {
		int64_t job = store_find_job(store, *jobs);

		if (!job && !store_has_failed(store)) {
			store_rollback(store);
			return error_set(
				error, "no job is named \"%s\"; `bisect status` lists them", *jobs);
		}
		*count += act(store, job);
	}
	if (!store_commit(store, error))
		return false;
	engine_notify(state);
	return true;
}

char *messages_problem(Store *store)
{
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const UnheardMessage *first = store_unheard_messages(store, arena, &count);

	if (!count)
		return NULL;

	g_autofree char *subject = text_clean_line(first->subject, LONGEST_SUBJECT);
	g_autofree char *more = g_strdup_printf(" and %zu more", count - 1);
	return g_strdup_printf("job %s: \"%s\"%s did not arrive: %s. Correct the job, or run "
			       "`bisect resend` (with --drop to give up)",
			       first->job, subject, count > 1 ? more : "", first->problem);
}
