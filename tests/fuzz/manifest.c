#include "manifest/manifest.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	g_autoptr(Manifest) manifest = manifest_parse(text, NULL);

	if (manifest) {
		g_autofree char *description = manifest_describe(manifest);

		g_assert_true(g_utf8_validate(description, -1, NULL) &&
			      !strchr(description, '\033'));
		g_assert_true(manifest_is_about(manifest, manifest->commit));
		g_free(manifest_point_with(manifest, manifest->claims->bad, manifest->commit));
		g_assert_true(job_find_benchmark(manifest->job, manifest->claims->benchmark));
		g_assert_true(manifest->job->boards->kind == BOARD_LOCAL);
	}
	return 0;
}
