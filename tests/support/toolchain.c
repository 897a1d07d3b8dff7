#include "support/toolchain.h"

#include "support/unit.h"

#include <stdbool.h>
#include <sys/utsname.h>

static bool is_installed(const char *prefix, const char *name)
{
	g_autofree char *program = g_strconcat(prefix, name, NULL);
	g_autofree char *path = g_find_program_in_path(program);

	return path != NULL;
}

const char *toolchain_native(void)
{
	static struct utsname system;

	assert_int_equal(uname(&system), 0);
	return system.machine;
}

void toolchain_shell(const char *architecture, const char *script)
{
	char prefix[100] = "";

	if (strcmp(architecture, toolchain_native()))
		g_snprintf(prefix, sizeof prefix, "%s-linux-gnu-", architecture);
	if (!is_installed(prefix, "gcc") || (strstr(script, "=lld") && !is_installed("", "ld.lld")))
		skip();

	/* A cross compiler looks for lld among its own programs only. */
	g_autofree char *whole = g_strdup_printf(
		"mkdir -p linkers; lld=$(command -v ld.lld) && ln -sf \"$lld\" linkers/\n"
		"CC='%sgcc -Blinkers' OBJCOPY=%sobjcopy\n%s",
		prefix, prefix, script);
	scratch_shell(whole);
}
