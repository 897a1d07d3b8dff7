/* One request for a page, and what a kind of page provides. */
#pragma once

#include "job/job.h"
#include "report/report.h"
#include "store/browse.h"
#include "web/request.h"

typedef struct PageKind PageKind;

typedef struct {
	const PageKind *kind;
	const Site *site;
	const Request *request;
	Store *store; /* in one transaction from start to end */
	const char *state;
	const char *root;       /* the home page, relative to this one: "./" or "../" */
	const char *argument;   /* what follows the page's name in its path */
	GHashTable *parameters; /* checked against the PageKind; none is empty */
	Arena *arena;
	GHashTable *jobs;       /* for page_job() */
	const Reports *reports; /* from page_load_reports() */
	GPtrArray *loaded;      /* for page_keep_reports() */
	bool wants_json;
	const char *title;
	GString *out;
} Page;

typedef enum {
	PARAMETER_NONE,
	PARAMETER_TEXT,
	PARAMETER_COMMIT, /* the start of an id */
	PARAMETER_NUMBER, /* from 1 */
	PARAMETER_CHOICE,
} ParameterType;

typedef struct {
	const char *name;
	ParameterType type;
	bool required;
	int64_t most;               /* of a number; 0 for no limit */
	const char *const *choices; /* ends in NULL */
} Parameter;

enum { MOST_PARAMETERS = 7 };

/* What load() gives lives in the page's arena. It is either shown or turned into JSON. */
struct PageKind {
	const char *name;
	Parameter argument;
	Parameter parameters[MOST_PARAMETERS];
	const void *(*load)(Page *page, GError **error);
	void (*write)(Page *page, const void *view);
	json_t *(*to_json)(Page *page, const void *view);
	/* Optional. Shows the page with why it was refused, and with unchecked parameters. */
	void (*write_refusal)(Page *page, const char *message);
	/* Optional. Acts on a form, and gives the address to show next. */
	const char *(*submit)(Page *page, GError **error);
};

extern const PageKind home_page, findings_page, finding_page, job_page, hunt_page, history_page,
	commit_page, compare_page, search_page;

/* An error that is the client's. Its code is the HTTP status. */
#define WEB_ERROR g_quark_from_static_string("bisect-web")
enum {
	HTTP_BAD_REQUEST = 400,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_WRONG_METHOD = 405
};

/* Sets a WEB_ERROR, and gives NULL, which is also false. */
void *page_refuse(GError **error, int status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A parameter; NULL or `otherwise` if it was not given. */
const char *page_text(const Page *page, const char *name);
int64_t page_number(const Page *page, const char *name, int64_t otherwise);

/* These strings live as long as the page. */
const char *page_keep(Page *page, char *text);
const char *page_format(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * The address of a page, relative to this one. `argument` may be NULL. Then come the names and
 * values of parameters; one whose value is NULL is left out.
 */
const char *page_url(Page *page, const char *name, const char *argument,
		     ...) G_GNUC_NULL_TERMINATED;

/* The address of this page with other values, or NULL, for the parameters that are named. */
const char *page_url_with(Page *page, ...) G_GNUC_NULL_TERMINATED;

/* An id as the value of a parameter; NULL for 0. */
const char *page_id(Page *page, int64_t id);

/* These refuse with 404 what is not there, and with 400 a commit that is ambiguous. */
int64_t page_find_job(Page *page, const char *name, GError **error);
int64_t page_find_benchmark(Page *page, int64_t job, const char *name, GError **error);
bool page_check_board(Page *page, const char *name, GError **error); /* NULL passes */
const CommitRow *page_find_commit(Page *page, const char *start, GError **error);

/* The job as it was last read; NULL if it has only imported runs. */
const Job *page_job(Page *page, int64_t job);

/* Where the job's own site shows a commit, or NULL. */
const char *page_commit_url(Page *page, int64_t job, const char *component, const char *commit);

/* They then live as long as the page. NULL passes. */
const Reports *page_keep_reports(Page *page, Reports *reports);

/* Sets page->reports, and gives them. */
const Reports *page_load_reports(Page *page, const ReportQuery *query, GError **error);

/* One member of their JSON: "regressions" or "improvements". */
json_t *page_findings_to_json(Page *page, const char *member);
