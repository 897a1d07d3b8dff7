#include "notify/news.h"

#include "store/news.h"
#include "sys/log.h"

enum { RETRY_SECONDS = 600 };

static bool tell(Engine *engine, const json_t *row, GError **error)
{
	News news = {.store = engine_store(engine),
		     .state = engine_state(engine),
		     .kind = json_get_text(row, "kind"),
		     .job_id = json_get_integer(row, "job"),
		     .config = json_get_integer(row, "config"),
		     .hunt = json_get_integer(row, "hunt"),
		     .hunt_kind = json_get_text(row, "hunt_kind"),
		     .sha = json_get_text(row, "sha")};

	news.job = engine_job(engine, news.config, error);
	if (!news.job)
		return false;
	if (!news.job->mail.enabled && !news.job->webhook.enabled)
		return true;
	if (g_str_equal(news.kind, "regression"))
		return news_tell_regressions(&news, error);
	if (g_str_equal(news.kind, "recovery"))
		return news_tell_recovery(&news, error);
	return news_tell_stall(&news, error);
}

static bool compose(Engine *engine, const json_t *row, GError **error)
{
	Store *store = engine_store(engine);
	g_autoptr(GError) problem = NULL;

	if (tell(engine, row, &problem)) {
		store_news_remove(store, json_get_integer(row, "id"));
	} else if (error_is(problem, ERROR_TRANSIENT)) {
		g_propagate_error(error, g_steal_pointer(&problem));
		return false;
	} else {
		log_warning("cannot tell of a %s yet: %s", json_get_text(row, "kind"),
			    problem->message);
		store_news_delay(store, json_get_integer(row, "id"), problem->message,
				 engine_now(engine) + RETRY_SECONDS);
	}
	return store_check(store, error);
}

bool news_compose(Engine *engine, GError **error)
{
	for (bool again = true; again;) {
		g_autoptr(json_t) rows = store_next_news(engine_store(engine));

		if (!store_check(engine_store(engine), error))
			return false;
		again = false;
		for (size_t i = 0; i < json_array_size(rows); i++) {
			const json_t *row = json_array_get(rows, i);
			double due_at = json_get_number(row, "due_at");

			if (due_at > engine_now(engine))
				engine_wake_at(engine, due_at);
			else if (compose(engine, row, error))
				again = true;
			else
				return false;
		}
	}
	return true;
}
