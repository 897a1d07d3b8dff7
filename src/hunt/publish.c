/* Takes a hunt from concluded to done, by way of a dossier on each real finding. */
#include "store/publish.h"
#include "hunt/explanation.h"
#include "hunt/service.h"
#include "manifest/manifest.h"
#include "report/folder.h"
#include "report/render.h"
#include "store/hunt.h"
#include "store/report.h"
#include "sys/log.h"

enum {
	MOST_EXPLAINED = 25, /* findings of a report that are disassembled */
	MOST_RUNS = 24,      /* a side, whose samples are shown on the instructions */
	MOST_TRIES = 20,     /* after which a report without details beats none */
	RETRY_SECONDS = 60,
};

static const char *const side_names[] = {"baseline", "last good", "first bad"};

static void want_file(json_t *files, FindingSide side, const char *owner, const char *kind,
		      const char *ending, const char *from)
{
	g_autofree char *label = g_strconcat(owner, " ", kind, NULL);
	g_autofree char *name =
		g_strdelimit(g_strconcat(owner, "-", side_names[side], ending, NULL), " /", '-');

	if (from)
		json_array_append_new(files,
				      json_pack("{s:s,s:s,s:s,s:s}", "side", side_names[side],
						"kind", label, "from", from, "name", name));
}

static void want_files(json_t *files, const ReportFinding *finding, FindingSide side,
		       const json_t *build)
{
	const ReportHunt *hunt = finding->hunt;
	const char *benchmark = finding->benchmark->name;
	g_autoptr(json_t) logs = json_loads(json_get_text(build, "component_logs"), 0, NULL);

	want_file(files, side, benchmark, "artifacts", ".tar.gz",
		  json_get_text(build, "artifacts"));
	want_file(files, side, benchmark, "build log", ".log", json_get_text(build, "log"));
	for (size_t i = 0; i < hunt->component_count; i++)
		want_file(files, side, hunt->components[i].name, "build log", ".component.log",
			  json_string_value(json_array_get(logs, i)));
}

static json_t *request_finding(Store *store, const ReportFinding *finding, bool explained)
{
	json_t *request =
		json_pack("{s:I,s:s?,s:o,s:[]}", "id", (json_int_t)finding->id, "function",
			  finding->function, "group", json_from_strv(finding->group), "files");

	for (FindingSide side = SIDE_BASELINE; side <= SIDE_FIRST_BAD; side++) {
		g_autoptr(json_t) build = store_side_build(store, finding->id, side);

		if (!build)
			continue;
		want_files(json_object_get(request, "files"), finding, side, build);
		if (side != SIDE_BASELINE && explained)
			json_object_set_new(
				request, side == SIDE_LAST_GOOD ? "before" : "after",
				json_pack("{s:s,s:o}", "identity", json_get_text(build, "identity"),
					  "runs",
					  store_side_runs(store, finding->id, side, MOST_RUNS)));
	}
	return request;
}

/* Reports that end at the same commit share a folder and a manifest. */
static json_t *find_entry(json_t *entries, const Reports *reports, const Report *report)
{
	const char *sha = report->commit.id;
	json_t *entry;
	size_t i;

	json_array_foreach (entries, i, entry)
		if (g_str_equal(json_get_text(entry, "sha"), sha))
			return entry;

	g_autofree char *folder = report_folder_name(report->hunts[0], sha);
	entry = json_pack("{s:s,s:s,s:s,s:o,s:[]}", "sha", sha, "component", report->component,
			  "folder", folder, "manifest", report_to_manifest(reports, report),
			  "findings");
	json_array_append_new(entries, entry);
	return entry;
}

static json_t *make_request(Store *store, const Reports *reports)
{
	json_t *entries = json_array();

	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];
		json_t *entry = find_entry(entries, reports, report);

		if (report->status == SEARCH_CONFIRMED)
			json_object_set_new(entry, "is_confirmed", json_true());
		for (size_t f = 0; f < report->finding_count; f++)
			json_array_append_new(
				json_object_get(entry, "findings"),
				request_finding(store, report->findings[f], f < MOST_EXPLAINED));
	}
	return json_pack("{s:b,s:o}", "upload", reports->hunts[0]->mails, "reports", entries);
}

static bool plan_hunt(Engine *engine, const json_t *hunt, GError **error)
{
	Store *store = engine_store(engine);
	const ReportQuery query = {.hunt = json_get_integer(hunt, "id"), .only_real = true};
	g_autofree char *resource = g_strdup_printf("publish/%" G_GINT64_FORMAT, query.hunt);

	if (engine_is_busy(engine, resource))
		return true;
	if (json_get_number(hunt, "retry_at") > engine_now(engine)) {
		engine_wake_at(engine, json_get_number(hunt, "retry_at"));
		return true;
	}

	g_autoptr(Reports) reports = reports_load(store, engine_state(engine), &query, error);
	if (!reports)
		return false;
	if (!reports->count) {
		store_publish_done(store, query.hunt);
		engine_wake_at(engine, engine_now(engine));
		return true;
	}

	g_autoptr(json_t) request = make_request(store, reports);
	engine_start(engine, &publish_work,
		     &(Attempt){.resource = resource,
				.hunt = query.hunt,
				.config = json_get_integer(hunt, "config"),
				.request = request,
				.summary = "write the report"});
	return true;
}

static bool plan(Engine *engine, GError **error)
{
	g_autoptr(json_t) hunts = store_concluded_hunts(engine_store(engine));
	const json_t *hunt;
	size_t i;

	json_array_foreach (hunts, i, hunt)
		if (!plan_hunt(engine, hunt, error))
			return false;
	return true;
}

static void *work(const Work *work, GError **error)
{
	return dossier_make(work->job, work->state, work->request, error);
}

/* The findings are in the database, so files that cannot be written lose nothing. */
static void write_folders(Engine *engine, const Attempt *attempt)
{
	Store *store = engine_store(engine);
	const json_t *report;
	size_t i;

	json_array_foreach (json_object_get(attempt->request, "reports"), i, report) {
		g_autoptr(GError) error = NULL;

		if (!report_folder_write(store, engine_state(engine), attempt->hunt,
					 json_get_text(report, "sha"), &error))
			log_warning("%s; `bisect show` still gives the report", error->message);
	}
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *result, GError **error)
{
	Store *store = engine_store(engine);
	const json_t *warning, *report, *finding;
	size_t i, f;

	json_array_foreach (json_object_get(result, "warnings"), i, warning)
		store_hunt_warn(store, attempt->hunt, json_string_value(warning));
	json_array_foreach (json_object_get(result, "reports"), i, report) {
		store_report_add(store, attempt->hunt, report);
		json_array_foreach (json_object_get(report, "findings"), f, finding)
			store_dossier_add(store, json_get_integer(finding, "id"),
					  json_object_get(finding, "why"),
					  json_object_get(finding, "files"));
	}
	store_publish_done(store, attempt->hunt);
	if (!store_check(store, error))
		return false;
	write_folders(engine, attempt);
	return true;
}

static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	Store *store = engine_store(engine);
	HuntRow hunt = store_hunt(store, attempt->hunt);
	g_autofree char *warning =
		g_strconcat("The report lacks its details: ", why->message, NULL);
	bool may_retry = hunt.faults < MOST_TRIES;

	if (may_retry && error_is(why, ERROR_INTERRUPTED)) {
		store_publish_later(store, attempt->hunt, NULL, 0);
	} else if (may_retry && error_is(why, ERROR_TRANSIENT) && !hunt.attached) {
		/* Mail can wait for a full disk, where someone at a terminal cannot. */
		store_publish_later(store, attempt->hunt, why->message,
				    engine_now(engine) + RETRY_SECONDS);
	} else {
		store_hunt_warn(store, attempt->hunt, warning);
		store_publish_done(store, attempt->hunt);
	}
}

const WorkKind publish_work = {"publish", NULL, NULL, plan, work, ingest, fail};
