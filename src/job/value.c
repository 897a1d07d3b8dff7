#include "job/value.h"

#include "board/spec.h"
#include "job/job.h"

#include <math.h>

typedef struct {
	const char *names; /* separated by spaces */
	double multiplier, divisor;
} Unit;

static double with_unit(const json_t *value, const Unit *units)
{
	const char *text = json_string_value(value);
	char *suffix;

	if (json_is_number(value))
		return json_number_value(value);
	if (!text || !g_ascii_isdigit(*text))
		return NAN;

	double number = g_ascii_strtod(text, &suffix);
	suffix += strspn(suffix, " ");
	for (; units->names; units++) {
		g_auto(GStrv) names = g_strsplit(units->names, " ", -1);

		if (g_strv_contains((const char *const *)names, suffix))
			return number * units->multiplier / units->divisor;
	}
	return NAN;
}

double value_share(const json_t *value)
{
	static const Unit units[] = {{"%", 1, 100}, {0}};

	return with_unit(value, units);
}

double value_duration(const json_t *value)
{
	static const Unit units[] = {
		{"ms", 1, 1000}, {"s", 1, 1},     {"m min", 60, 1},
		{"h", 3600, 1},  {"d", 86400, 1}, {0},
	};

	return with_unit(value, units);
}

double value_size(const json_t *value)
{
	static const Unit units[] = {
		{"K KB KiB", 0x1p10, 1},
		{"M MB MiB", 0x1p20, 1},
		{"G GB GiB", 0x1p30, 1},
		{"T TB TiB", 0x1p40, 1},
		{0},
	};

	return with_unit(value, units);
}

char *value_path(const char *text, const char *folder)
{
	if (g_str_has_prefix(text, "~/"))
		return g_build_filename(g_get_home_dir(), text + 2, NULL);
	return g_canonicalize_filename(text, folder);
}

char *value_program(const char *text, const char *folder)
{
	return strchr(text, '/') ? value_path(text, folder) : g_strdup(text);
}

/* As git decides it: a colon before any slash, which covers host:path too. */
static bool is_remote(const char *repo)
{
	return repo[strcspn(repo, ":/")] == ':';
}

char *value_repo(const char *text, const char *folder)
{
	return is_remote(text) ? g_strdup(text) : value_path(text, folder);
}

static bool matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

const char *value_check_line(const char *text)
{
	return matches("\\p{Cc}", text) ? "must be one line, without control characters" : NULL;
}

const char *value_check_word(const char *text)
{
	if (*text == '-' || matches("[\\p{Cc} ]", text))
		return "must be one word that does not start with \"-\"";
	return NULL;
}

const char *value_check_name(const char *text)
{
	if (strlen(text) > 100)
		return "must be at most 100 bytes long";
	if (matches("^[.-]|[\\p{Cc}/=]", text))
		return "must not start with \".\" or \"-\", nor hold \"/\", \"=\" or control "
		       "characters";
	return NULL;
}

const char *value_check_variable(const char *text)
{
	if (!matches("^[A-Za-z_][A-Za-z0-9_]*$", text))
		return "must be the name of an environment variable: letters, digits and \"_\"";
	return NULL;
}

const char *value_check_checksum(const char *text)
{
	return matches("^[0-9a-f]{64}$", text) ? NULL : "must be 64 hexadecimal digits";
}

const char *value_check_inner_path(const char *text)
{
	if (matches("^/|(^|/)\\.\\.(/|$)", text))
		return "must be relative to the benchmark's folder, without \"..\"";
	return NULL;
}

const char *value_check_board_path(const char *text)
{
	return *text == '/' ? value_check_line(text) : "must be an absolute path on the board";
}

const char *value_check_event(const char *text)
{
	if (!spec_event_is_valid(text))
		return "must be cycles, instructions, cpu-clock, task-clock, cache-misses, "
		       "branch-misses, page-faults or a raw event such as r11";
	return NULL;
}

const char *value_check_pattern(const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(text, G_REGEX_RAW, 0, NULL);

	if (!regex)
		return "must be a regular expression, as in \"([0-9.]+) MB/s\"";
	if (g_regex_get_capture_count(regex) == 0)
		return "must have a group around the number, as in \"([0-9.]+) MB/s\"";
	return NULL;
}

const char *value_check_direction(const char *text)
{
	return matches("^(higher|lower)$", text) ? NULL : "must be \"higher\" or \"lower\"";
}

const char *value_check_cpus(const char *text)
{
	return spec_cpus_are_valid(text) ? NULL : "must list processors, as in \"3\" or \"2-3,6\"";
}

const char *value_check_address(const char *text)
{
	if (!matches("^(([^\\s<>@,]+@[^\\s<>@,]+)|[^\\p{Cc}<>]*<(?2)>)$", text))
		return "must be one address, as in \"ci@example.org\" or \"CI <ci@example.org>\"";
	return NULL;
}

const char *value_check_domain(const char *text)
{
	return matches("[\\s@,]", text) ? "must be one domain, as in \"example.org\"" : NULL;
}

const char *value_check_host(const char *text)
{
	return matches("^[A-Za-z0-9][A-Za-z0-9.-]*$", text)
		       ? NULL
		       : "must be a host's name, as in \"ci.example.org\"";
}

const char *value_check_mail_format(const char *text)
{
	return matches("^(html|text)$", text) ? NULL : "must be \"html\" or \"text\"";
}

const char *const webhook_format_names[] = {"json",  "slack",       "mattermost", "discord",
					    "teams", "google_chat", NULL};

const char *value_check_webhook_format(const char *text)
{
	if (!g_strv_contains(webhook_format_names, text))
		return "must be json, slack, mattermost, discord, teams or google_chat";
	return NULL;
}

const char *const forge_names[] = {"github", "gitlab", "gitea", NULL};

const char *value_check_forge(const char *text)
{
	return g_strv_contains(forge_names, text) ? NULL : "must be github, gitlab or gitea";
}

const char *value_check_project(const char *text)
{
	if (!matches("^[\\w.-]+(/[\\w.-]+)+\\z", text) || matches("(^|/)\\.+(/|$)|\\.git$", text))
		return "must be the project's path on the forge, such as tools/cc, without .git";
	return NULL;
}

const char *value_check_label(const char *text)
{
	if (strchr(text, ','))
		return "must not hold a comma, at which forges split it";
	return value_check_line(text);
}

const char *value_check_repo(const char *text)
{
	if (*text == '-' || matches("^[^/]*::(?!.*\\])", text))
		return "must be a path or a URL";
	/* Forges take a token in place of the user's name; none is as short as a name. */
	if (matches("^[a-zA-Z+]+://([^/@]*:[^/]*|[^/@]{32,})@", text))
		return "must not hold a password or token; give it to a git credential helper";
	return value_check_line(text);
}

static const char *check_url(const char *text, const char *pattern, const char *expected)
{
	if (matches("^[^/]*//[^/]*@", text))
		return "must not hold a user or password; secrets go in a file or the environment";
	return matches(pattern, text) && !value_check_word(text) ? NULL : expected;
}

const char *value_check_smtp_url(const char *text)
{
	return check_url(text, "^smtps?://[^/]",
			 "must be a URL that starts with smtp:// or smtps://");
}

const char *value_check_web_url(const char *text)
{
	return check_url(text, "^https?://[^/]",
			 "must be a URL that starts with http:// or https://");
}

const char *value_check_commit_url(const char *text)
{
	if (!strstr(text, "{commit}"))
		return "must hold {commit}, which stands for the commit's id";
	return value_check_web_url(text);
}
