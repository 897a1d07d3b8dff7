#include "passes/remarks.h"

#include "passes/pattern.h"

enum { SHOWN_REMARKS = 12 };

/* The numbers of values say nothing, nor do the costs of a call that both sides inline. */
static char *make_key(const PassRemark *remark, bool with_place)
{
	g_autofree char *text =
		pattern_replace("(?<=[_.])\\d+\\b| with \\(cost=.*", remark->text, "");

	return g_strdup_printf("%s %s", with_place && remark->place ? remark->place : "", text);
}

static void add_unmatched(GArray *changed, const Trace *own, const Trace *other, bool is_new,
			  bool with_place)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; i < other->remark_count; i++)
		g_hash_table_add(seen, make_key(&other->remarks[i], with_place));
	for (size_t i = 0; i < own->remark_count; i++) {
		PassRemark remark = own->remarks[i];

		remark.is_new = is_new;
		if (g_hash_table_add(seen, make_key(&remark, with_place)))
			g_array_append_val(changed, remark);
	}
}

static int rank(const PassRemark *remark, const char *pass)
{
	bool of_spills = pattern_matches("spill", remark->text);

	return remark->kind == REMARK_OPTIMIZED     ? 0
	       : g_strcmp0(remark->pass, pass) == 0 ? 1
	       : of_spills                          ? 2
						    : 3;
}

static int by_interest(const void *one, const void *two, void *pass)
{
	return rank(one, pass) - rank(two, pass);
}

void remarks_add_changed(PassResult *result, const Trace traces[PASS_SIDES], Arena *arena)
{
	GArray *changed = g_array_new(false, false, sizeof(PassRemark));
	/* An edit moves the lines after it. */
	bool with_place = !result->source_differs;

	g_array_append_vals(changed, result->remarks, result->remark_count);
	add_unmatched(changed, &traces[PASS_BEFORE], &traces[PASS_AFTER], false, with_place);
	add_unmatched(changed, &traces[PASS_AFTER], &traces[PASS_BEFORE], true, with_place);
	g_array_sort_with_data(changed, by_interest, (char *)result->pass);
	if (changed->len > SHOWN_REMARKS) {
		result->more_remarks += changed->len - SHOWN_REMARKS;
		g_array_set_size(changed, SHOWN_REMARKS);
	}
	result->remarks = arena_keep_array(arena, changed, &result->remark_count);
}
