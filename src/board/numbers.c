#include "board/numbers.h"

#include "score/results.h"
#include "sys/text.h"
#include "wire/message.h"

enum { OUTPUT_SHOWN = 300 };

GHashTable *first_printed_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

PassNumbers pass_numbers_start(const RunSpec *spec, Scores *scores, GHashTable *first_printed)
{
	return (PassNumbers){spec, scores, first_printed,
			     .printed = g_new0(Printed, spec->score_count + 1)};
}

void pass_numbers_clear(PassNumbers *pass)
{
	g_free(pass->printed);
	g_free(pass->last_output);
}

bool numbers_are_printed(const RunSpec *spec)
{
	return spec->work || spec->score_count;
}

static bool refuse(const char *kind, const char *name, const char *cause, GError **error)
{
	return error_set_code(error, ERROR_PAYLOAD, "%s \"%s\": %s", kind, name, cause);
}

/* Many tools choose the unit by the size of the number, so that 900 us is followed by 1.1 ms. */
static bool check_unit(const PassNumbers *pass, const char *pattern, const Printed *found,
		       GError **error)
{
	if (!pass->first_printed || found->number <= 0)
		return true;

	const Printed *first = g_hash_table_lookup(pass->first_printed, pattern);

	if (!first)
		g_hash_table_insert(pass->first_printed, (char *)pattern,
				    g_memdup2(found, sizeof *found));
	return !first || g_str_equal(first->scale, found->scale) ||
	       error_set(error, "\"%s\" and \"%s\" are in different units; have `run` keep to one",
			 first->text, found->text);
}

bool pass_numbers_read_output(PassNumbers *pass, const GString *output, GError **error)
{
	const RunSpec *spec = pass->spec;
	g_autoptr(GError) why = NULL;
	g_autofree char *tail =
		text_clean(output->str + output->len - MIN(output->len, OUTPUT_SHOWN));
	Printed work = {0};

	if (output->len > WIRE_OUTPUT_LIMIT)
		return error_set_code(
			error, ERROR_PAYLOAD,
			"`run` printed more than %d MiB, which is the limit for \"work\" and "
			"\"scores\"; send the rest to a file",
			WIRE_OUTPUT_LIMIT >> 20);
	g_free(pass->last_output);
	pass->last_output = text_redact(g_strchomp(tail));
	if (spec->work && !(printed_find(spec->work, output, &work, &why) &&
			    check_unit(pass, spec->work, &work, &why)))
		return refuse("the key", "work", why->message, error);
	pass->work += work.number;
	for (size_t i = 0; i < spec->score_count; i++)
		if (!printed_find(spec->scores[i].pattern, output, &pass->printed[i], &why))
			return refuse("the score", spec->scores[i].name, why->message, error);
	return true;
}

bool pass_numbers_read_results(PassNumbers *pass, const GString *content, GError **error)
{
	g_autoptr(GError) why = NULL;

	pass->has_results = true;
	return results_read(content->str, content->len, pass->scores, &why) ||
	       refuse("the results", pass->spec->results, why->message, error);
}

static bool refuse_missing(const PassNumbers *pass, const char *kind, const char *name,
			   const char *pattern, GError **error)
{
	const char *output = pass->last_output ? pass->last_output : "";
	g_autofree char *cause =
		g_strdup_printf("nothing that `run` printed matches %s; %s%s", pattern,
				*output ? "its output ends:\n" : "its output is empty", output);

	return refuse(kind, name, cause, error);
}

bool pass_numbers_finish(PassNumbers *pass, GError **error)
{
	const RunSpec *spec = pass->spec;
	g_autoptr(GError) why = NULL;

	if (spec->results && !pass->has_results)
		return refuse("the results", spec->results, "`run` did not leave that file", error);
	if (spec->work && pass->work <= 0)
		return refuse_missing(pass, "the key", "work", spec->work, error);
	for (size_t i = 0; i < spec->score_count; i++) {
		const ScoreSpec *score = &spec->scores[i];
		const Printed *found = &pass->printed[i];

		if (found->number <= 0)
			return refuse_missing(pass, "the score", score->name, score->pattern,
					      error);
		if (!check_unit(pass, score->pattern, found, &why) ||
		    !scores_add(pass->scores, score->name, found->number, NULL,
				g_str_equal(score->better, "higher"), &why))
			return refuse("the score", score->name, why->message, error);
	}
	return true;
}
