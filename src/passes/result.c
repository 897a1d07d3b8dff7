#include "passes/result.h"

const char *const pass_side_words[] = {"before", "after", NULL};
const char *const remark_kind_words[] = {"optimized", "missed", "analysis", NULL};

static const char *const outcome_words[] = {"unknown", "found",     "same_code",
					    "source",  "front_end", NULL};
static const char *const ran_words[] = {"both", "before", "after", NULL};
static const char *const switch_words[] = {"none", "restores", "equalises", "fails", NULL};

RECORD_DEFINE(PassRemark, FIELDS(PassRemark, is_new, pass, place, text),
	      FIELD_WORD(PassRemark, kind, remark_kind_words));

RECORD_DEFINE(PassCompiler, FIELDS(PassCompiler, version, command));

RECORD_DEFINE(PassTestCase,
	      FIELDS(PassTestCase, exists, lines, reducer, reduced_lines, reduced, note));

RECORD_DEFINE(PassResult, FIELD_WORD(PassResult, outcome, outcome_words),
	      FIELDS(PassResult, reason, function, file, caller, callee, source_differs),
	      FIELD_RECORD(PassResult, before, PassCompiler),
	      FIELD_RECORD(PassResult, after, PassCompiler),
	      FIELDS(PassResult, options_removed, options_added, pass, stage),
	      FIELD_WORD(PassResult, ran, ran_words),
	      FIELDS(PassResult, dump_option, earlier_pass, one_sided, difference),
	      FIELD_LIST(PassResult, remarks, remark_count, PassRemark),
	      FIELDS(PassResult, more_remarks, switch_option),
	      FIELD_WORD(PassResult, switch_outcome, switch_words),
	      FIELD_RECORD(PassResult, test_case, PassTestCase));

const char *pass_reason(const PassResult *result)
{
	static const char *const reasons[] = {
		[PASS_SAME_CODE] = "it compiles to the same assembly on both sides",
		[PASS_SOURCE] = "its source itself differs",
		[PASS_FRONT_END] =
			"from the same source, it already differs when it leaves the front end"};

	return result->outcome == PASS_UNKNOWN ? result->reason : reasons[result->outcome];
}

char *pass_signature(const PassResult *result)
{
	static const char *const ran[] = {"", " before", " after"};
	const PassRemark *first = result->remarks;

	if (!result->pass)
		return NULL;
	if (!result->remark_count || first->kind != REMARK_OPTIMIZED)
		return g_strconcat(result->pass, ran[result->ran], NULL);

	/* Numbers and names would not survive a reduction. */
	g_autofree char *gist = g_strndup(first->text, strcspn(first->text, G_CSET_DIGITS "(:"));
	return g_strdup_printf("%s%s %c%s: %s", result->pass, ran[result->ran],
			       first->is_new ? '+' : '-', first->pass, g_strstrip(gist));
}
