#include "cli/hunting.h"

#include "cli/verdicts.h"
#include "sys/interrupt.h"
#include "sys/log.h"

void hunting_clear(Hunting *hunting)
{
	range_clear(&hunting->range);
	summaries_clear(&hunting->summaries);
}

/* One job of a matrix that fails must not hide what the others found. */
static bool check_ends(Store *store, const GPtrArray *jobs, const int64_t *hunts, bool *has_trouble,
		       GError **error)
{
	g_autoptr(GString) causes = g_string_new(NULL);
	unsigned failed = 0;

	if (jobs->len == 1)
		return hunt_check_end(store, hunts[0], error);
	for (unsigned i = 0; i < jobs->len; i++) {
		g_autoptr(GError) why = NULL;

		if (!hunt_check_end(store, hunts[i], &why))
			g_string_append_printf(causes, "%s%s: %s", failed++ ? "\n" : "",
					       ((const Job *)jobs->pdata[i])->name, why->message);
	}
	if (failed == jobs->len)
		return error_set(error, "%s", causes->str);
	if (failed > 0)
		log_error("%s", causes->str);
	*has_trouble = failed > 0;
	return true;
}

static bool are_done(Store *store, const int64_t *hunts)
{
	while (*hunts && store_hunt(store, *hunts).state == HUNT_DONE)
		hunts++;
	return !*hunts;
}

/* The option's 0 is "not at all", and a request's is "the default". */
static double patience_of(const Hunting *hunting)
{
	return hunting->patience > 0 ? hunting->patience : -1;
}

/* They come second, and so have the builds and the runs of the ends for nothing. */
static int64_t *hunt_gains(Store *store, const char *state, const Hunting *hunting,
			   const GPtrArray *jobs, const int64_t *hunts, GError **error)
{
	g_autofree int64_t *gains = g_new0(int64_t, jobs->len + 1);
	unsigned count = 0;

	for (unsigned i = 0; i < jobs->len && hunting->names_gains; i++) {
		const HuntRequest request = {.kind = "faster",
					     .job = jobs->pdata[i],
					     .fresh = hunting->range.fresh,
					     .is_fetched = true,
					     .patience = patience_of(hunting)};

		if (store_hunt(store, hunts[i]).state == HUNT_DONE &&
		    !(gains[count++] = hunt_request_like(store, state, hunts[i], request, error)))
			return NULL;
	}
	if (count && !hunts_await(store, state, gains, error))
		return NULL;
	return g_steal_pointer(&gains);
}

/* What the first hunts have found stands without them. */
static void check_gains(Store *store, const int64_t *gains, bool *has_trouble)
{
	for (; *gains; gains++) {
		g_autoptr(GError) why = NULL;

		if (!hunt_check_end(store, *gains, &why))
			log_error("the search for gains failed: %s", why->message);
		*has_trouble |= why != NULL;
	}
}

static Reports *hunt(const Cli *cli, const Hunting *hunting, bool *has_trouble, GError **error)
{
	g_autoptr(GPtrArray) jobs = job_load_all(cli->arguments[0], cli->state, error);
	g_autoptr(Store) store = jobs ? store_open(cli->state, STORE_WRITE, error) : NULL;

	if (!store)
		return NULL;
	interrupt_catch();

	g_autofree int64_t *hunts =
		range_request(store, cli->state, &hunting->range, jobs,
			      (HuntRequest){.patience = patience_of(hunting)}, error);
	if (hunts && are_done(store, hunts))
		log_info("%s; --fresh measures it anew.", hunting->known);
	if (!hunts || !hunts_await(store, cli->state, hunts, error) ||
	    !check_ends(store, jobs, hunts, has_trouble, error))
		return NULL;

	g_autofree int64_t *gains = hunt_gains(store, cli->state, hunting, jobs, hunts, error);
	if (!gains)
		return NULL;
	check_gains(store, gains, has_trouble);
	return reports_load(store, cli->state,
			    &(ReportQuery){.hunt = hunts[0],
					   .more_hunts = hunts + 1,
					   .gain_hunts = gains,
					   .depth = REPORT_FULL},
			    error);
}

int hunting_run(const Cli *cli, const Hunting *hunting)
{
	const Summaries *summaries = &hunting->summaries;
	g_autoptr(GError) error = NULL;
	bool has_trouble = false;

	if (!summaries_check(cli, summaries, &error))
		return cli_fail(cli, error);

	g_autoptr(Reports) reports = hunt(cli, hunting, &has_trouble, &error);
	if (!reports) {
		cli_offer_to_resume(&error);
		summaries_write_trouble(summaries, cli->arguments[0], error);
		return cli_fail(cli, error);
	}
	if (summaries_take_output(summaries))
		verdicts_warn(reports);
	else
		verdicts_print(cli, reports);
	if (!summaries_write(summaries, reports) || (has_trouble && !reports_any_real(reports)))
		return EXIT_TROUBLE;
	return verdicts_exit_status(reports_verdict(reports), hunting->strict);
}
