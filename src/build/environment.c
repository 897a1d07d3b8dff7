/* The variables that a build command gets. */
#include "build/step.h"
#include "repo/checkout.h"

/* The same for every commit, so that __DATE__ makes no payloads differ. 1980 suits zip files. */
#define FIXED_DATE "315532800"

/* To be unset: those of a make that started us, and our own from a build that did. */
static const char *const inherited[] = {"MAKEFLAGS",        "MFLAGS",           "MAKELEVEL",
					"BISECT_COMPONENT", "BISECT_BENCHMARK", NULL};

static void set(GPtrArray *changes, const char *name, const char *value)
{
	if (value)
		g_ptr_array_add(changes, g_strconcat(name, "=", value, NULL));
}

static void add_all(GPtrArray *changes, const char *const *more)
{
	for (; *more; more++)
		g_ptr_array_add(changes, g_strdup(*more));
}

static const char *look_up(const GPtrArray *changes, const char *name)
{
	size_t length = strlen(name);

	for (guint i = changes->len; i-- > 0;) {
		const char *change = changes->pdata[i];

		if (g_str_has_prefix(change, name) && strchr("=", change[length]))
			return change[length] ? change + length + 1 : NULL;
	}
	return g_getenv(name);
}

/* Appends what the "$" at `text` stands for, and returns what follows it. */
static const char *expand_variable(GString *result, const char *text, const GPtrArray *changes)
{
	bool braced = text[1] == '{';
	const char *start = text + 1 + braced;
	size_t length = strspn(start, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
	g_autofree char *name = g_strndup(start, length);
	const char *value = look_up(changes, name);

	if (length > 0 && (braced ? start[length] == '}' : value != NULL)) {
		g_string_append(result, value ? value : "");
		return start + length + braced;
	}
	/* $ORIGIN and $(MAKE) are meant for another program. */
	g_string_append_c(result, '$');
	return text + 1 + (text[1] == '$');
}

static void set_expanded(GPtrArray *changes, char *const *settings)
{
	for (; *settings; settings++) {
		GString *result = g_string_new(NULL);

		for (const char *text = *settings; *text;)
			if (*text == '$')
				text = expand_variable(result, text, changes);
			else
				g_string_append_c(result, *text++);
		g_ptr_array_add(changes, g_string_free(result, FALSE));
	}
}

char **build_step_environment(const BuildStep *step, const char *folder)
{
	g_autofree char *prefix = g_build_filename(step->slot->visible, "prefix", NULL);
	g_autofree char *ldflags = build_flags_for_linker(&step->flags, step->slot);
	GPtrArray *changes = g_ptr_array_new();

	if (step->job->confinement.enabled) {
		g_auto(GStrv) confined = sandbox_environment();

		add_all(changes, (const char *const *)confined);
		/* It would fill memory, or fail on a cache that is only readable. */
		set(changes, "CCACHE_READONLY", "1");
		set(changes, "CCACHE_TEMPDIR", "/tmp");
	}
	add_all(changes, inherited);
	add_all(changes, checkout_foreign_variables);
	job_list_secret_variables(step->job, changes);
	set(changes, "PWD", folder);
	set(changes, "SOURCE_DATE_EPOCH", FIXED_DATE);
	set(changes, "BISECT_PREFIX", prefix);
	set(changes, "BISECT_COMMIT", step->commit);
	set(changes, "BISECT_JOB_DIR", step->job->folder);
	set(changes, "BISECT_COMPONENT", step->component);
	set(changes, "BISECT_BENCHMARK", step->benchmark);
	set(changes, "BISECT_CFLAGS", step->flags.cflags ? step->flags.cflags : "");
	set(changes, "BISECT_LDFLAGS", ldflags);
	set_expanded(changes, step->job->env);
	set_expanded(changes, step->build->env);
	g_ptr_array_add(changes, NULL);
	return (char **)g_ptr_array_free(changes, FALSE);
}
