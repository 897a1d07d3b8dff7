#include "state/paths.h"

const char *state_folder_name(StateFolder folder)
{
	static const char *const names[] = {
		[STATE_PAYLOADS] = "payloads",   [STATE_ARTIFACTS] = "artifacts",
		[STATE_LOGS] = "logs",           [STATE_PROFILES] = "profiles",
		[STATE_PREFIXES] = "prefixes",   [STATE_BUILDERS] = "builders",
		[STATE_CHECKSUMS] = "checksums", [STATE_MANIFESTS] = "manifests",
		[STATE_MIRRORS] = "mirrors",     [STATE_OUTBOX] = "outbox",
		[STATE_REPORTS] = "reports",     [STATE_WORK] = "work",
		[STATE_WRITTEN] = "written",     [STATE_FORGES] = "forges",
	};

	return names[folder];
}

char *state_folder(const char *state, StateFolder folder)
{
	return state_resolve(state, state_folder_name(folder));
}

char *state_entry(const char *state, StateFolder folder, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *name = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return g_build_filename(state ? state : "", state_folder_name(folder), name, NULL);
}

char *state_resolve(const char *state, const char *relative)
{
	return relative ? g_build_filename(state, relative, NULL) : NULL;
}

char *state_database(const char *state)
{
	return state_resolve(state, "bisect.db");
}

char *state_payload_files(const char *state, const char *identity)
{
	return state_entry(state, STATE_PAYLOADS, "%s/files", identity);
}

char *state_payload_map(const char *state, const char *identity)
{
	return state_entry(state, STATE_PAYLOADS, "%s/code.json", identity);
}

char *state_attempt_file(const char *state, int64_t attempt, const char *suffix)
{
	return state_entry(state, STATE_WORK, "%" G_GINT64_FORMAT ".%s", attempt, suffix);
}

bool state_holds_builds_at(const char *state, const char *path)
{
	static const StateFolder folders[] = {STATE_BUILDERS, STATE_PREFIXES, STATE_PAYLOADS};
	bool holds = false;

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		g_autofree char *folder = state_folder(state, folders[i]);
		/* The kernel names a mapped file without links. */
		char real[PATH_MAX];
		g_autofree char *start =
			g_strconcat(realpath(folder, real) ? real : folder, "/", NULL);

		holds |= g_str_has_prefix(path, start);
	}
	return holds;
}
