/* Addresses alone: nothing here makes a request. */
#include "forge/forge.h"
#include "support/unit.h"
#include "sys/http.h"

TEST(each_forge_has_its_api_where_its_manual_says)
{
	static const char *const cases[][3] = {
		{"github", "https://github.com/", "https://api.github.com"},
		{"github", "https://corp.ghe.com", "https://api.corp.ghe.com"},
		{"github", "https://github.com.example.org",
		 "https://github.com.example.org/api/v3"},
		{"gitlab", "https://example.org/git/", "https://example.org/git/api/v4"},
		{"gitea", "http://127.0.0.1:3000", "http://127.0.0.1:3000/api/v1"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *root = forge_api_root(
			&(JobReviews){.forge = (char *)cases[i][0], .url = (char *)cases[i][1]});

		assert_string_equal(root, cases[i][2]);
	}
}

static bool stays(const char *reference)
{
	const char *base = "https://git.example.org/api/v1/list";
	g_autofree char *url = url_resolve(base, reference);

	return url && url_same_origin(url, base);
}

TEST(an_origin_is_a_scheme_a_host_and_a_port)
{
	assert_true(stays("?page=2"));
	assert_true(stays("/api/v1/other"));
	assert_true(stays("https://GIT.example.org:443/other"));
	assert_false(stays("http://git.example.org/api/v1/list"));
	assert_false(stays("https://git.example.org:8443/"));
	assert_false(stays("//other.example.org/"));
	assert_false(stays("https://git.example.org@other.example.org/"));
	assert_false(stays("https://git.example.org.other.example.org/"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_forge_has_its_api_where_its_manual_says),
		cmocka_unit_test(an_origin_is_a_scheme_a_host_and_a_port),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
