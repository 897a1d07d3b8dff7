#include "build/flags.h"

#include <string.h>

#define LINKER_SCRIPT "layout.ld"

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

char *build_flags_recipe(const BuildFlags *flags, const char *recipe)
{
	if (build_flags_are_plain(flags))
		return g_strdup(recipe);

	g_autofree char *text =
		g_strjoin("\n", recipe, or_empty(flags->cflags), or_empty(flags->ldflags),
			  or_empty(flags->linker_script), NULL);

	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

bool build_flags_prepare(const BuildFlags *flags, const BuildSlot *slot, GError **error)
{
	g_autofree char *path = build_slot_path(slot, LINKER_SCRIPT);

	return !flags->linker_script ||
	       file_write_atomic(path, flags->linker_script, strlen(flags->linker_script), error);
}

char *build_flags_for_linker(const BuildFlags *flags, const BuildSlot *slot)
{
	if (!flags->linker_script)
		return g_strdup(or_empty(flags->ldflags));
	return g_strchug(g_strdup_printf("%s -Wl,-T,%s/" LINKER_SCRIPT, or_empty(flags->ldflags),
					 slot->visible));
}
