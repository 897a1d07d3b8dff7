#include "hunt/follow/ranges.h"

#include "hunt/follow/baseline.h"
#include "hunt/follow/ledger.h"
#include "store/recovery.h"
#include "sys/log.h"

/* Its newest stretch comes first, since what that finds is most likely still there. */
static void begin_backfill(Store *store, NewHunt hunt, Line line)
{
	size_t stride = hunt.job->watch.every ? hunt.job->watch.every : line.count;

	store_line_points(store, hunt.row.job, line);
	hunt.row.kind = "backfill";
	for (size_t to = line.count - 1, from; to > 0; to = from) {
		from = to - MIN(to, stride);
		hunt.line = (Line){line.points + from, to - from + 1};
		store_ledger_open(store, hunt_create(store, &hunt), hunt.row.kind);
	}
}

static void begin(Store *store, Watch *watch, const NewHunt *hunt)
{
	size_t commits = hunt->line.count - 1;

	watch->hunt = hunt_create(store, hunt);
	log_info("%s: hunt %" G_GINT64_FORMAT " (%s) begins, over %zu commit%s", hunt->job->name,
		 watch->hunt, hunt->row.kind, commits, commits == 1 ? "" : "s");
}

static bool share_a_hunt(const Stretch *one, const Stretch *other)
{
	return one->good == other->good && one->bad == other->bad &&
	       g_str_equal(one->kind, other->kind) &&
	       stretch_needs_locating(one) == stretch_needs_locating(other) &&
	       (!stretch_needs_locating(one) || one->fault == other->fault);
}

/* The stretch, and those of other benchmarks that are due for the same. None if it is gone. */
static GPtrArray *gather(Engine *engine, int64_t job, int64_t id)
{
	Stretches waiting = ledger_waiting(engine, job);
	GPtrArray *group = g_ptr_array_new();

	for (EACH_STRETCH(each, waiting))
		if (each->id == id)
			g_ptr_array_add(group, each);
	for (EACH_STRETCH(each, waiting))
		if (group->len && each->id != id && each->retry_at <= engine_now(engine) &&
		    share_a_hunt(each, group->pdata[0]))
			g_ptr_array_add(group, each);
	return group;
}

static void begin_stretch(Engine *engine, Watch *watch, NewHunt hunt, int64_t id)
{
	Store *store = engine_store(engine);
	g_autoptr(GPtrArray) group = gather(engine, watch->job, id);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	const char **names = arena_array(engine_arena(engine), const char *, group->len);

	if (group->len && hunt.line.count > 1) {
		const Stretch *first = group->pdata[0];

		/* One benchmark stands for all, if it turns out that a component is at fault. */
		for (unsigned i = 0; i < (stretch_needs_locating(first) ? 1 : group->len); i++) {
			const Stretch *stretch = group->pdata[i];

			if (g_hash_table_add(seen, (char *)stretch->name))
				names[g_hash_table_size(seen) - 1] = stretch->name;
		}
		hunt.row.kind = stretch_needs_locating(first) ? "breakage" : first->kind;
		hunt.benchmarks = names;
		begin(store, watch, &hunt);
		if (g_str_equal(hunt.row.kind, "recovery"))
			store_recovery_set_parent(store, watch->hunt);
	}
	for (unsigned i = 0; i < group->len; i++) {
		Stretch *stretch = group->pdata[i];

		stretch->hunt = watch->hunt;
		stretch->good = hunt.line.points[0].id;
		stretch->bad = hunt.line.points[hunt.line.count - 1].id;
		if (stretch->hunt)
			store_ledger_save(store, stretch);
		else
			store_ledger_remove(store, stretch->id);
	}
	watch->has_more |= !watch->hunt;
}

void ranges_begin(Engine *engine, Watch *watch, const NewHunt *model, const LookRequest *request,
		  const LookResult *result)
{
	Store *store = engine_store(engine);
	g_autofree const char **benchmarks = hunt_all_benchmarks(model->job);
	NewHunt hunt = *model;

	store_ledger_set_dormant(store, watch->job, benchmarks);
	if (result->backfill.count)
		begin_backfill(store, hunt, result->backfill);
	hunt.line = result->line;
	store_line_points(store, watch->job, hunt.line);
	if (!result->from_anchor && !result->of_stretch && hunt.line.points->id != watch->baseline)
		baseline_move(engine, watch, hunt.line.points->id);
	if (result->anchor_lost)
		anchor_drop(watch);
	watch->behind = result->behind;
	if (watch->behind == 0)
		baseline_forget_broken(engine, watch);

	if (result->of_stretch) {
		begin_stretch(engine, watch, hunt, request->stretch);
	} else if (hunt.line.count > 1) {
		hunt.row.kind = result->from_anchor ? "anchor" : "watch";
		begin(store, watch, &hunt);
		if (!result->from_anchor)
			store_ledger_open(store, watch->hunt, "catch_up");
	}
}
