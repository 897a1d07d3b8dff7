/* Takes a hunt from concluded to done, by way of an explanation of each real finding. */
#include "store/publish.h"
#include "hunt/details.h"
#include "hunt/experiment/plan.h"
#include "hunt/guard.h"
#include "hunt/hunt.h"
#include "report/folder.h"
#include "report/render.h"
#include "store/recovery.h"
#include "sys/log.h"

enum {
	MOST_EXPLAINED = 25, /* findings of a report that are disassembled */
	MOST_RUNS = 24,      /* a side, whose samples are shown on the instructions */
	MOST_TRIES = 20,     /* after which a report without details beats none */
	RETRY_SECONDS = 60,
};

static const char *const side_names[] = {"baseline", "last good", "first bad"};

static WantedFile name_file(Arena *arena, FindingSide side, const char *owner, const char *kind,
			    const char *ending, const char *from)
{
	char *name = g_strconcat(owner, "-", side_names[side], ending, NULL);

	return (WantedFile){side_names[side],
			    arena_keep(arena, g_strconcat(owner, " ", kind, NULL)), from,
			    arena_keep(arena, g_strdelimit(name, " /", '-'))};
}

static void want_files(Arena *arena, GArray *files, const ReportFinding *finding, FindingSide side,
		       const BuildRow *build)
{
	const char *benchmark = finding->benchmark->name;
	WantedFile file =
		name_file(arena, side, benchmark, "artifacts", ".tar.gz", build->artifacts);

	if (file.from)
		g_array_append_val(files, file);
	file = name_file(arena, side, benchmark, "build log", ".log", build->log);
	if (file.from)
		g_array_append_val(files, file);
	for (size_t i = 0; i < finding->hunt->component_count && build->component_logs[i]; i++) {
		file = name_file(arena, side, finding->hunt->components[i].name, "build log",
				 ".component.log", build->component_logs[i]);
		g_array_append_val(files, file);
	}
}

static WantedFinding want_finding(Store *store, Arena *arena, const ReportFinding *finding,
				  bool explained)
{
	WantedFinding wanted = {finding->id, finding->function, finding->group};
	GArray *files = g_array_new(FALSE, FALSE, sizeof(WantedFile));

	for (FindingSide side = SIDE_BASELINE; side <= SIDE_FIRST_BAD; side++) {
		BuildRow build =
			store_build(store, arena, store_side_build(store, finding->id, side));

		if (!build.id)
			continue;
		want_files(arena, files, finding, side, &build);
		if (side == SIDE_BASELINE || !explained)
			continue;

		WantedSide *shown = side == SIDE_LAST_GOOD ? &wanted.before : &wanted.after;
		shown->identity = build.identity;
		shown->runs = store_side_runs(store, arena, finding->id, side, MOST_RUNS,
					      &shown->run_count);
	}
	wanted.files = arena_keep_array(arena, files, &wanted.file_count);
	return wanted;
}

/* Reports that end at the same commit share a folder and a manifest. */
static WantedReport *want_report(Arena *arena, DetailsRequest *request, const Reports *reports,
				 const Report *report)
{
	const char *sha = report->commit.id;
	size_t findings = 0;

	for (size_t i = 0; i < request->report_count; i++)
		if (g_str_equal(request->reports[i].sha, sha))
			return &request->reports[i];
	for (size_t i = 0; i < reports->count; i++)
		if (g_str_equal(reports->reports[i].commit.id, sha))
			findings += reports->reports[i].finding_count;

	WantedReport *wanted = &request->reports[request->report_count++];
	*wanted = (WantedReport){
		.sha = sha,
		.component = report->component,
		.folder = arena_keep(arena, report_folder_name(report->hunts[0], sha)),
		.manifest = arena_keep_json(arena, report_to_manifest(reports, report)),
		.findings = arena_array(arena, WantedFinding, findings)};
	return wanted;
}

static DetailsRequest make_request(Store *store, Arena *arena, const HuntRow *hunt,
				   const Reports *reports)
{
	/* Uploads are there for the links in mail. */
	DetailsRequest request = {hunt->mails, arena_array(arena, WantedReport, reports->count)};

	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];
		WantedReport *wanted = want_report(arena, &request, reports, report);

		wanted->is_confirmed |= report->status == SEARCH_CONFIRMED;
		for (size_t f = 0; f < report->finding_count; f++)
			wanted->findings[wanted->finding_count++] =
				want_finding(store, arena, report->findings[f], f < MOST_EXPLAINED);
	}
	return request;
}

static bool plan_hunt(Engine *engine, const HuntRow *hunt, GError **error)
{
	Store *store = engine_store(engine);
	const ReportQuery query = {.hunt = hunt->id, .only_real = true};
	g_autofree char *resource = g_strdup_printf("publish/%" G_GINT64_FORMAT, hunt->id);

	if (engine_is_busy(engine, resource))
		return true;
	if (hunt->retry_at > engine_now(engine)) {
		engine_wake_at(engine, hunt->retry_at);
		return true;
	}

	g_autoptr(Reports) reports = reports_load(store, engine_state(engine), &query, error);
	if (!reports)
		return false;
	if (!reports->count) {
		store_hunt_enter(store, hunt->id, HUNT_DONE, NULL);
		engine_wake_at(engine, engine_now(engine));
		return true;
	}

	const DetailsRequest request = make_request(store, engine_arena(engine), hunt, reports);
	engine_start(engine, &publish_work,
		     &(Attempt){.resource = resource,
				.hunt = hunt->id,
				.config = hunt->config,
				.request = &request,
				.summary = "write the report"});
	return true;
}

static bool plan(Engine *engine, GError **error)
{
	g_autoptr(GArray) hunts = store_hunts(engine_store(engine), HUNT_CONCLUDED);

	for (unsigned i = 0; i < hunts->len; i++) {
		const HuntRow *hunt = &g_array_index(hunts, HuntRow, i);
		g_autoptr(GError) why = NULL;

		guard_enter(engine, hunt->id);
		bool may_pass = !plan_hunt(engine, hunt, &why) && !error_is(why, ERROR_FAILED);
		guard_leave(engine, hunt->id, may_pass ? NULL : why);
		if (may_pass) {
			g_propagate_error(error, g_steal_pointer(&why));
			return false;
		}
	}
	return true;
}

static void *work(const Work *work, GError **error)
{
	return details_gather(work->job, work->state, work->request, work->arena, error);
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *message, GError **error)
{
	Store *store = engine_store(engine);
	const DetailsResult *result = message;
	const Job *job = engine_job(engine, attempt->config, NULL);
	HuntRow hunt = store_hunt(store, attempt->hunt);

	for (const char *const *warning = result->warnings; *warning; warning++)
		store_hunt_warn(store, attempt->hunt, *warning);
	for (size_t i = 0; i < result->report_count; i++)
		store_report_add(store, attempt->hunt, &result->reports[i]);
	store_link_copies(store, attempt->hunt);
	if (job)
		experiments_begin(store, &hunt, job, engine_now(engine));
	store_hunt_enter(store, attempt->hunt, HUNT_DONE, NULL);
	if (!store_check(store, error))
		return false;
	/* The findings are in the database, so files that cannot be written lose nothing. */
	for (size_t i = 0; i < result->report_count; i++) {
		g_autoptr(GError) why = NULL;

		if (!report_folder_write(store, engine_state(engine), attempt->hunt,
					 result->reports[i].sha, &why))
			log_warning("%s; `bisect show` still gives the report", why->message);
	}
	return true;
}

static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	Store *store = engine_store(engine);
	HuntRow hunt = store_hunt(store, attempt->hunt);
	bool may_retry = hunt.faults < MOST_TRIES;

	if (may_retry && error_is(why, ERROR_INTERRUPTED)) {
		store_publish_later(store, hunt.id, NULL, 0);
	} else if (may_retry && error_is(why, ERROR_TRANSIENT) && !hunt.attached) {
		/* Mail can wait for a full disk, where someone at a terminal cannot. */
		store_publish_later(store, hunt.id, why->message,
				    engine_now(engine) + RETRY_SECONDS);
	} else {
		hunt_warn(store, hunt.id, "The report lacks its details: %s", why->message);
		store_hunt_enter(store, hunt.id, HUNT_DONE, NULL);
	}
}

const WorkKind publish_work = {
	"publish", RECORD(DetailsRequest), RECORD(DetailsResult), plan, work, ingest, fail};
