#include "board/numbers.h"

#include "score/printed.h"
#include "score/results.h"
#include "sys/text.h"
#include "wire/message.h"

enum { OUTPUT_SHOWN = 300 };

PassNumbers pass_numbers_start(const RunSpec *spec, Scores *scores)
{
	return (PassNumbers){spec, scores, .printed = g_new0(double, spec->score_count + 1)};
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

bool pass_numbers_read_output(PassNumbers *pass, const GString *output, GError **error)
{
	const RunSpec *spec = pass->spec;
	g_autoptr(GError) why = NULL;
	g_autofree char *tail =
		text_clean(output->str + output->len - MIN(output->len, OUTPUT_SHOWN));
	double work = 0;

	if (output->len > WIRE_OUTPUT_LIMIT)
		return error_set_code(
			error, ERROR_PAYLOAD,
			"`run` printed more than %d MiB, which is the limit for \"work\" and "
			"\"scores\"; send the rest to a file",
			WIRE_OUTPUT_LIMIT >> 20);
	g_free(pass->last_output);
	pass->last_output = text_redact(g_strchomp(tail));
	if (spec->work && !printed_find(spec->work, output, &work, &why))
		return refuse("the key", "work", why->message, error);
	pass->work += work;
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

		if (pass->printed[i] <= 0)
			return refuse_missing(pass, "the score", score->name, score->pattern,
					      error);
		if (!scores_add(pass->scores, score->name, pass->printed[i], NULL,
				g_str_equal(score->better, "higher"), &why))
			return refuse("the score", score->name, why->message, error);
	}
	return true;
}
