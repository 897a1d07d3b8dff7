#include "web/site.h"

#include "render/html.h"
#include "sys/embedded.h"
#include "sys/log.h"
#include "web/files.h"
#include "web/frame.h"
#include "web/metrics.h"
#include "web/parameters.h"
#include "web/reader.h"

#define API "api/v1"

enum { API_VERSION = 1 };
enum { HTTP_OK = 200, HTTP_SEE_OTHER = 303, HTTP_MOVED = 308, HTTP_MISDIRECTED = 421 };
enum { HTTP_FAILED = 500, HTTP_BUSY = 503 };

extern const EmbeddedFile web_assets[];

static const PageKind *const page_kinds[] = {
	&home_page,    &findings_page, &finding_page, &job_page,    &hunt_page,
	&history_page, &commit_page,   &compare_page, &search_page,
};

typedef struct {
	Page page;
	const char *path;  /* still encoded, without the prefix, the API's or the first slash */
	const char *query; /* or NULL */
	Reply reply;
} Visit;

static bool serve_asset(const char *name, Reply *reply)
{
	const EmbeddedFile *asset = web_assets;

	while (asset->name && !g_str_equal(asset->name, name))
		asset++;
	if (!asset->name)
		return false;
	reply->type = g_str_has_suffix(name, ".svg") ? "image/svg+xml" : TYPE_TEXT;
	if (g_str_has_suffix(name, ".css")) {
		reply->type = "text/css; charset=utf-8";
		g_string_append(reply->body, html_style_sheet());
	}
	g_string_append(reply->body, asset->data);
	reply->is_constant = true;
	return true;
}

static void write_json(Reply *reply, json_t *document)
{
	json_object_set_new(document, "version", json_integer(API_VERSION));

	g_autofree char *text = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(10));
	reply->type = TYPE_JSON;
	g_string_printf(reply->body, "%s\n", text);
}

/* The rest of the path if it is `name` or lies under it; else NULL. */
static const char *path_under(const char *path, const char *name)
{
	if (!g_str_has_prefix(path, name))
		return NULL;
	path += strlen(name);
	if (*path == '/')
		return path + 1;
	return *path ? NULL : path;
}

static const PageKind *route(Visit *visit, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(page_kinds); i++) {
		const PageKind *kind = page_kinds[i];
		const char *rest = path_under(visit->path, kind->name);

		if (!rest || (*rest != '\0') != (kind->argument.name != NULL))
			continue;
		visit->page.argument = page_keep(&visit->page, parameter_decode(rest, error));
		if (!visit->page.argument ||
		    !parameter_check(&kind->argument, visit->page.argument, error))
			return NULL;
		return kind;
	}
	return page_refuse(error, HTTP_NOT_FOUND, "There is no page at this address.");
}

static bool refuse_method(GError **error)
{
	return page_refuse(error, HTTP_WRONG_METHOD, "This page takes no form.");
}

static bool submit(Visit *visit, const PageKind *kind, GError **error)
{
	if (!kind->submit)
		return refuse_method(error);
	if (!request_may_change(visit->page.request, error))
		return false;
	visit->reply.status = HTTP_SEE_OTHER;
	visit->reply.location = g_strdup(kind->submit(&visit->page, error));
	return visit->reply.location;
}

/* A slip in a form leaves it filled in. */
static bool serve_refusal(Visit *visit, const PageKind *kind, GError **error)
{
	if (!kind->write_refusal || visit->page.wants_json || (*error)->domain != WEB_ERROR)
		return false;
	visit->reply.status = (*error)->code;
	kind->write_refusal(&visit->page, (*error)->message);
	frame_write(visit->reply.body, &visit->page, NULL);
	g_clear_error(error);
	return true;
}

static bool serve_page(Visit *visit, GError **error)
{
	Page *page = &visit->page;
	const PageKind *kind = route(visit, error);

	if (!kind)
		return false;
	page->kind = kind;
	if (!parameters_parse(page->parameters, visit->query, kind->parameters, error))
		return serve_refusal(visit, kind, error);
	if (page->request->form)
		return submit(visit, kind, error);

	const void *view = kind->load(page, error);
	if (!view)
		return serve_refusal(visit, kind, error);
	if (visit->page.wants_json) {
		write_json(&visit->reply, arena_keep_json(page->arena, kind->to_json(page, view)));
		return true;
	}
	kind->write(page, view);
	frame_write(visit->reply.body, page,
		    page_format(page, "%s" API "/%s%s%s", page->root, visit->path,
				visit->query ? "?" : "", visit->query ? visit->query : ""));
	return true;
}

static bool serve_from_store(Visit *visit, GError **error)
{
	Page *page = &visit->page;
	g_autoptr(GError) fault = NULL;
	bool served = true;

	page->store = reader_store(page->state, error);
	if (!page->store)
		return false;
	store_begin(page->store);
	if (!visit->page.wants_json && g_str_equal(visit->path, "metrics")) {
		visit->reply.type = METRICS_TYPE;
		metrics_write(visit->reply.body, page->store, page->state);
	} else {
		served = serve_page(visit, error);
	}
	if (store_commit(page->store, &fault))
		return served;
	/* After a fault nothing is found, which is not for the client to be told. */
	g_clear_error(error);
	g_propagate_error(error, g_steal_pointer(&fault));
	return false;
}

static bool serve(Visit *visit, GError **error)
{
	const char *api_path = path_under(visit->path, API);
	const char *file = path_under(visit->path, "file");

	if (visit->page.request->form && !path_under(visit->path, finding_page.name))
		return refuse_method(error);
	if (api_path) {
		visit->page.wants_json = true;
		visit->path = api_path;
	} else if (file) {
		g_autofree char *path = parameter_decode(file, error);

		return path && files_serve(visit->page.state, path, &visit->reply, error);
	} else if (serve_asset(visit->path, &visit->reply)) {
		return true;
	}
	return serve_from_store(visit, error);
}

static void explain(Visit *visit, const GError *error)
{
	const char *message = error->message;
	Reply *reply = &visit->reply;

	reply->status = error->code;
	g_hash_table_remove_all(visit->page.parameters);
	if (error->domain != WEB_ERROR) {
		log_warning("/%s: %s", visit->path, message);
		reply->status = error_is(error, ERROR_TRANSIENT) ? HTTP_BUSY : HTTP_FAILED;
		message = "The database could not be used. The log of bisect web has the cause.";
	}
	if (visit->page.wants_json) {
		g_autoptr(json_t) document = json_pack("{s:o}", "error", json_text(message));

		write_json(reply, document);
	} else {
		reply->type = TYPE_HTML;
		frame_write_error(g_string_truncate(reply->body, 0), &visit->page, reply->status,
				  message);
	}
}

/* Links are relative, so that the site works under whatever prefix a proxy gives it. */
static char *way_to_root(const char *path)
{
	GString *root = g_string_new(NULL);

	for (; *path; path++)
		if (*path == '/')
			g_string_append(root, "../");
	return g_string_free(root->len ? root : g_string_append(root, "./"), FALSE);
}

Reply site_answer(const Site *site, const Request *request)
{
	const char *target = request->target;
	g_autofree char *address = g_strndup(target, strcspn(target, "?"));
	const char *query = strchr(target, '?');
	const char *path = path_under(address, site->prefix);
	g_autofree char *root = way_to_root(path ? path : "");
	g_autoptr(GHashTable) jobs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
							   (GDestroyNotify)job_free);
	g_autoptr(GString) content = g_string_new(NULL);
	g_autoptr(GError) error = NULL;
	Visit visit = {
		{.site = site,
		 .request = request,
		 .state = site->state,
		 .parameters = parameters_new(),
		 .loaded = g_ptr_array_new_with_free_func((GDestroyNotify)reports_free),
		 .root = root,
		 .arena = arena_new(),
		 .jobs = jobs,
		 .out = content},
		.path = path,
		.query = query ? query + 1 : NULL,
		.reply = {HTTP_OK, TYPE_HTML, g_string_new(NULL), -1},
	};

	if (!request_is_for_site(request, site)) {
		visit.reply.status = HTTP_MISDIRECTED;
		visit.reply.type = TYPE_TEXT;
		g_string_assign(visit.reply.body,
				"This name is not one that bisect web was given with --host.\n");
	} else if (*site->prefix &&
		   (g_str_equal(address, site->prefix) || g_str_equal(address, "/"))) {
		visit.reply.status = HTTP_MOVED;
		visit.reply.location = g_strconcat(site->prefix, "/", query, NULL);
	} else if (!path) {
		visit.reply.status = HTTP_NOT_FOUND;
		visit.reply.type = TYPE_TEXT;
		g_string_printf(visit.reply.body, "The dashboard is at %s/.\n", site->prefix);
	} else if (!serve(&visit, &error)) {
		explain(&visit, error);
	}
	g_clear_pointer(&visit.page.parameters, g_hash_table_unref);
	g_ptr_array_unref(visit.page.loaded);
	arena_free(visit.page.arena);
	return visit.reply;
}
