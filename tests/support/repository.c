#include "support/repository.h"

#include "repo/checkout.h"
#include "support/unit.h"
#include "sys/file.h"

static const char *const settings[][2] = {
	{"GIT_CONFIG_GLOBAL", "/dev/null"},       {"GIT_CONFIG_NOSYSTEM", "1"},
	{"GIT_AUTHOR_NAME", "Test Author"},       {"GIT_AUTHOR_EMAIL", "author@example.org"},
	{"GIT_COMMITTER_NAME", "Test Committer"}, {"GIT_COMMITTER_EMAIL", "committer@example.org"},
};

void repository_script(const char *name, const char *script)
{
	g_autofree char *whole =
		g_strdup_printf("set -e; [ -d %s ] || git init -q -b main %s; cd %s\n"
				"commit() { git add -A; git commit -q --allow-empty -m \"$1\"; git "
				"tag \"$1\"; }\n%s",
				name, name, name, script);

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		g_setenv(settings[i][0], settings[i][1], TRUE);
	for (const char *const *variable = checkout_foreign_variables; *variable; variable++)
		g_unsetenv(*variable);
	scratch_shell(whole);
}

Mirror *repository_mirror(const char *name)
{
	g_autoptr(GError) error = NULL;
	Mirror *mirror = mirror_open(scratch_path("state"), scratch_path(name), &error);

	assert_no_error(error);
	mirror_fetch(mirror, &error);
	assert_no_error(error);
	return mirror;
}

const char *repository_id(Mirror *mirror, const char *revision)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *id = mirror_resolve(mirror, revision, &error);

	assert_no_error(error);
	return g_intern_string(id);
}

void assert_file(const char *name, const char *content)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *text = file_read(scratch_path(name), 1 << 20, NULL, &error);

	assert_no_error(error);
	assert_string_equal(text, content);
}
