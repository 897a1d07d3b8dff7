#include "reproduce/won_back.h"

#include "report/phrase.h"
#include "report/quantity.h"

#include <math.h>

static bool is_same_claim(const ReportFinding *one, const ReportFinding *other)
{
	return g_str_equal(one->benchmark->name, other->benchmark->name) &&
	       g_strcmp0(one->function, other->function) == 0 && one->metric == other->metric &&
	       g_strcmp0(one->quantity.score, other->quantity.score) == 0;
}

/* By the delta method: the two changes come from different runs, so their errors add in squares. */
static SearchChange share_of(const WonBack *won)
{
	SearchChange loss = won->without->change, left = won->with->change;

	if (report_finding_is_failure(won->without) || report_finding_is_failure(won->with))
		return (SearchChange){!won->remains, !won->remains, !won->remains};

	double ratio = left.change / loss.change;
	double margin =
		hypot(left.high - left.low, ratio * (loss.high - loss.low)) / 2 / loss.change;

	return (SearchChange){1 - ratio, 1 - ratio - margin, 1 - ratio + margin};
}

static void add_match(GArray *all, const ReportFinding *without, const Reports *fixed)
{
	for (size_t i = 0; i < fixed->count; i++) {
		for (const ReportFinding **each = fixed->reports[i].findings; *each; each++) {
			WonBack won = {without, *each, report_is_real(&fixed->reports[i])};

			if (!is_same_claim(without, *each) ||
			    (*each)->status == SEARCH_INCONCLUSIVE)
				continue;
			won.share = share_of(&won);
			g_array_append_val(all, won);
			return;
		}
	}
}

GArray *won_back_list(const Rerun *rerun, const Rerun *fixed)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(WonBack));

	for (guint i = 0; i < rerun->reports->len; i++) {
		const Reports *reports = rerun->reports->pdata[i];

		for (size_t r = 0; r < reports->count && report_is_real(&reports->reports[r]); r++)
			for (const ReportFinding **each = reports->reports[r].findings; *each;
			     each++)
				add_match(all, *each, fixed->reports->pdata[i]);
	}
	return all;
}

const WonBack *won_back_least(const GArray *all)
{
	const WonBack *least = NULL;

	for (guint i = 0; i < all->len; i++) {
		const WonBack *won = &g_array_index(all, WonBack, i);

		if (!least || won->remains > least->remains ||
		    (won->remains == least->remains && won->share.change < least->share.change))
			least = won;
	}
	return least;
}

const WonBack *won_back_elsewhere(const GArray *all)
{
	for (guint i = 0; i < all->len; i++) {
		const WonBack *won = &g_array_index(all, WonBack, i);
		SearchChange loss = won->without->benchmark_change;

		if (won->without->function && !won->remains && loss.low > 0 &&
		    won->with->benchmark_change.low > loss.change / 2)
			return won;
	}
	return NULL;
}

bool won_back_any(const GArray *all)
{
	for (guint i = 0; i < all->len; i++)
		if (g_array_index(all, WonBack, i).share.low > 0)
			return true;
	return false;
}

/* Adding zero turns a negative one into the plain one. */
static double percent(double fraction)
{
	return round(100 * fraction) + 0.0;
}

char *won_back_phrase_share(const WonBack *won)
{
	SearchChange share = won->share;

	if (percent(share.low) == percent(share.high))
		return g_strdup_printf("%.0f%%", percent(share.change));
	return g_strdup_printf("%.0f%% [%.0f%%, %.0f%%]", percent(share.change), percent(share.low),
			       percent(share.high));
}

char *won_back_phrase(const WonBack *won)
{
	if (report_finding_is_failure(won->with) && won->remains) {
		g_autofree char *effect = phrase_effect(won->with);

		return g_strdup_printf("With it, %s.", effect);
	}
	if (report_finding_is_failure(won->without))
		return g_strdup_printf("With it, %s runs correctly.", won->with->benchmark->name);

	g_autofree char *place = phrase_place(won->without);
	g_autofree char *share = won_back_phrase_share(won);
	g_autofree char *loss = format_percent(won->without->change.change);
	g_autofree char *left = format_percent(won->with->change.change);
	g_autofree char *lead = won->share.high < 0
					? g_strdup("It makes the loss larger")
					: g_strdup_printf("It wins back %s of the loss", share);

	return g_strdup_printf(
		"%s: %s%s%s goes from %s to %s%s.", lead, place ? place : "", place ? " in " : "",
		won->without->benchmark->name, loss, left,
		!won->remains && won->with->change.low > 0 ? ", which is under its threshold" : "");
}

json_t *won_back_to_json(const WonBack *won)
{
	const ReportFinding *finding = won->without;
	const char *metric = report_finding_is_value(finding) ? quantity_key(&finding->quantity)
							      : finding->metric->name;

	return json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:[oo],s:b}", "benchmark",
			 json_text(finding->benchmark->name), "function",
			 json_text(finding->function), "metric", json_text(metric),
			 "change_without", json_finite(finding->change.change), "change_with",
			 json_finite(won->with->change.change), "won_back",
			 json_finite(won->share.change), "interval", json_finite(won->share.low),
			 json_finite(won->share.high), "remains", won->remains);
}
