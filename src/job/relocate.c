#include "job/relocate.h"

#include "sys/error.h"

typedef struct {
	char *way; /* from the job's folder to the file's own */
	GRegex *mention;
	bool is_used;
} Move;

static char *find_way(const char *from, const char *to)
{
	g_auto(GStrv) up = g_strsplit(from + 1, "/", -1), down = g_strsplit(to + 1, "/", -1);
	GString *way = g_string_new(NULL);
	size_t common = 0;

	while (up[common] && g_strcmp0(up[common], down[common]) == 0)
		common++;
	for (char **name = up + common; *name; name++)
		g_string_append(way, "../");
	for (char **name = down + common; *name; name++)
		g_string_append_printf(way, "%s/", *name);
	return g_string_free(g_string_truncate(way, way->len - 1), FALSE);
}

static gboolean extend_mention(const GMatchInfo *match, GString *result, void *data)
{
	Move *move = data;
	g_autofree char *variable = g_match_info_fetch(match, 0);

	g_string_append_printf(result, "%s/%s", variable, move->way);
	move->is_used = true;
	return FALSE;
}

/* NULL if it does not start in the job's folder, or is a mistake for the reader to report. */
static json_t *move_pattern(Move *move, const json_t *pattern)
{
	const char *text = json_string_value(pattern);

	if (!text || !text[strspn(text, " \t\r\n")] || *text == '/' || g_str_has_prefix(text, "~/"))
		return NULL;
	move->is_used = true;
	return json_sprintf("%s/%s", move->way, text + (g_str_has_prefix(text, "./") ? 2 : 0));
}

/* With `keeps`, the old pattern stays too, since it may be meant for base names. */
static void move_patterns(Move *move, json_t *object, const char *key, bool keeps)
{
	json_t *value = json_object_get(object, key), *moved = move_pattern(move, value);

	if (moved)
		json_object_set_new(object, key, keeps ? json_pack("[O, o]", value, moved) : moved);
	for (size_t i = 0, count = moved ? 0 : json_array_size(value); i < count; i++) {
		json_t *element = move_pattern(move, json_array_get(value, i));

		if (element && keeps)
			json_array_append_new(value, element);
		else if (element)
			json_array_set_new(value, i, element);
	}
}

/* The names of variables and of a matrix's members are not keys. */
static void relocate(Move *move, json_t *value, bool has_keys)
{
	size_t index;
	const char *key;
	json_t *child;

	if (json_is_string(value)) {
		g_autofree char *text =
			g_regex_replace_eval(move->mention, json_string_value(value), -1, 0, 0,
					     extend_mention, move, NULL);

		json_string_set(value, text);
	}
	json_array_foreach (value, index, child)
		relocate(move, child, true);
	json_object_foreach (value, key, child)
		relocate(move, child,
			 !has_keys ||
				 !(g_str_has_suffix(key, "env") || g_str_equal(key, "matrix")));
	if (has_keys) {
		move_patterns(move, value, "sources", false);
		move_patterns(move, value, "ignore", true);
		move_patterns(move, value, "private", true);
	}
}

bool relocate_document(json_t *document, const char *own_folder, const char *job_folder,
		       GError **error)
{
	g_autoptr(GRegex) mention =
		g_regex_new("\\$(BISECT_JOB_DIR\\b|\\{BISECT_JOB_DIR[^\\w}]*\\})", 0, 0, NULL);
	g_autofree char *way = find_way(job_folder, own_folder);
	Move move = {way, mention};

	if (!g_utf8_validate(way, -1, NULL))
		return error_set(error, "the path of a job file must be UTF-8; move or rename it");
	relocate(&move, document, true);
	if (move.is_used && strpbrk(way, "\"'`$\\*?[;&|<>()\n"))
		return error_set(error,
				 "its commands and sources would be reached through \"%s\", which "
				 "a shell would misread; rename that folder",
				 way);
	return true;
}
