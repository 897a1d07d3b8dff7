#include "code/kept.h"

#include <glib.h>

char *kept_payload_files(const char *state, const char *identity)
{
	return g_build_filename(state, "payloads", identity, "files", NULL);
}

char *kept_payload_map(const char *state, const char *identity)
{
	return g_build_filename(state, "payloads", identity, "code.json", NULL);
}
