#include "job/rules.h"

#include "job/reader.h"
#include "job/value.h"
#include "sys/http.h"

#include <errno.h>
#include <unistd.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool has(const Place *object, const char *key)
{
	return json_object_get(object->value, key) != NULL;
}

/* An empty list counts as missing. */
static bool has_some(const Place *object, const char *key)
{
	const json_t *value = json_object_get(object->value, key);

	return value && !(json_is_array(value) && json_array_size(value) == 0);
}

/* Returns whether any of the keys is there. */
static bool allow_one_of(Reader *reader, const Place *object, const char *const *keys)
{
	const char *first = NULL;

	for (; *keys; keys++) {
		Place place = place_member(object, *keys);

		if (place.value && first)
			reader_mistake(reader, &place, "cannot be given together with \"%s\"",
				       first);
		else if (place.value)
			first = *keys;
	}
	return first != NULL;
}

static void check_unique_names(Reader *reader, const Place *object, const char *key)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	Place list = place_member(object, key);

	for (size_t i = 0; i < json_array_size(list.value); i++) {
		Place item = place_element(&list, i);
		const char *name = json_is_string(item.value) ? json_string_value(item.value)
							      : json_get_text(item.value, "name");

		if (name && !g_hash_table_add(seen, (char *)name))
			reader_mistake(reader, &item, "the name \"%s\" is already taken", name);
	}
}

static void replace_list(char ***list, char **with)
{
	g_strfreev(*list);
	*list = g_strdupv(with);
}

static void replace_text(char **text, char *with)
{
	g_free(*text);
	*text = with;
}

static void read_needs(Reader *reader, const Place *components, Job *job, size_t index)
{
	JobComponent *component = &job->components[index];
	Place place = place_element(components, index);
	Place needs = place_member(&place, "needs");

	component->has_needs = needs.value != NULL;
	for (char **name = component->needs; name && *name; name++) {
		size_t at = 0;

		while (at < job->component_count && g_strcmp0(job->components[at].name, *name) != 0)
			at++;
		if (at == job->component_count)
			reader_mistake(reader, &needs, "there is no component \"%.100s\"", *name);
		else if (at >= index)
			reader_mistake(reader, &needs,
				       "\"%s\" must come before the component that needs it",
				       *name);
	}
}

static void find_reviewed_component(Reader *reader, const Place *object, Job *job)
{
	Place reviews = place_member(object, "reviews");
	Place place = place_member(&reviews, "component");
	char **name = &job->reviews.component;
	bool is_known = false;

	for (size_t i = 0; i < job->component_count; i++)
		is_known |= g_strcmp0(job->components[i].name, *name) == 0;
	if (*name && !is_known)
		reader_mistake(reader, &place, "there is no component \"%.100s\"", *name);
	else if (!place.value && job->component_count == 1)
		*name = g_strdup(job->components[0].name);
	else if (!place.value)
		reader_mistake(reader, &reviews,
			       "needs \"component\", to say whose repository the project is");
}

void rules_job(Reader *reader, const Place *place, void *target)
{
	Job *job = target;
	Place components = place_member(place, "components");
	Place benchmarks = place_member(place, "benchmarks");

	for (size_t i = 0; i < job->component_count; i++)
		read_needs(reader, &components, job, i);
	check_unique_names(reader, place, "components");
	check_unique_names(reader, place, "benchmarks");
	check_unique_names(reader, place, "boards");
	if (job->reviews.enabled)
		find_reviewed_component(reader, place, job);
	for (size_t i = 0; job->confinement.enabled && i < job->board_count; i++)
		if (job->boards[i].kind == BOARD_LOCAL)
			job->boards[i].confinement = &job->confinement.paths;
	if (job->thresholds.hot > 1) {
		Place thresholds = place_member(place, "thresholds");
		Place hot = place_member(&thresholds, "hot");

		reader_mistake(reader, &hot, "must be at most 100%%");
	}
	for (size_t i = 0; i < job->benchmark_count; i++) {
		Place benchmark = place_element(&benchmarks, i);

		if (metric_needs_runs(job->metric) && json_is_object(benchmark.value) &&
		    !has_some(&benchmark, "run"))
			reader_mistake(reader, &benchmark, "\"run\" is missing");
		if (job->benchmarks[i].spec.time_limit == 0)
			job->benchmarks[i].spec.time_limit = job->time_limits.run;
	}
}

void rules_site(Reader *reader, const Place *place, void *target G_GNUC_UNUSED)
{
	check_unique_names(reader, place, "boards");
}

void rules_benchmark(Reader *reader, const Place *place, void *target)
{
	RunSpec *spec = &((JobBenchmark *)target)->spec;
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Place inputs = place_member(place, "inputs");

	if (json_is_true(json_object_get(place->value, "warmup")))
		replace_list(&spec->warmup, spec->run);
	allow_one_of(reader, place, KEYS("profile", "period"));
	check_unique_names(reader, place, "scores");
	for (char **input = spec->inputs; *input; input++) {
		if (reader->files && access(*input, R_OK) != 0)
			reader_mistake(reader, &inputs, "%s: %s", *input, g_strerror(errno));
		if (!g_hash_table_add(names, g_path_get_basename(*input)))
			reader_mistake(reader, &inputs,
				       "%s would get the same name on the board as another input",
				       *input);
	}
}

static void check_is_list(Reader *reader, const Place *object, const char *key)
{
	Place place = place_member(object, key);
	const char *text = json_string_value(place.value);

	if (text && strchr(text, ' '))
		reader_mistake(reader, &place, "must be a list with one string for each argument");
}

void rules_board(Reader *reader, const Place *place, void *target)
{
	BoardSpec *board = target;
	const char *folder = reader_folder(reader, place);

	allow_one_of(reader, place, KEYS("ssh", "exec", "slurm"));
	check_is_list(reader, place, "exec");
	check_is_list(reader, place, "ssh_options");
	if (has(place, "ssh"))
		board->kind = BOARD_SSH;
	else if (has(place, "exec"))
		board->kind = BOARD_EXEC;
	else if (has(place, "slurm"))
		board->kind = BOARD_SLURM;

	if (has(place, "exec") && !has_some(place, "exec"))
		reader_mistake(reader, place, "\"exec\" must name a program");
	if (has(place, "ssh_options") && !has(place, "ssh"))
		reader_mistake(reader, place, "\"ssh_options\" needs \"ssh\"");

	if (board->exec[0])
		replace_text(&board->exec[0], value_program(board->exec[0], folder));
	for (char **option = board->ssh_options; option[0] && option[1]; option++)
		if (g_strv_contains(KEYS("-F", "-i"), option[0]) && !g_str_equal(option[1], "none"))
			replace_text(&option[1], value_path(option[1], folder));
}

void rules_mail(Reader *reader, const Place *place, void *target)
{
	JobMail *mail = target;
	bool has_password = allow_one_of(reader, place, KEYS("password_file", "password_env"));

	if (!allow_one_of(reader, place, KEYS("smtp", "sendmail")) && !mail->dry_run)
		reader_mistake(reader, place,
			       "needs \"smtp\" or \"sendmail\", or \"dry_run\": true");
	if (!has_some(place, "to"))
		reader_mistake(
			reader, place,
			"\"to\" is missing; reports that no author gets need somewhere to go");
	if (has(place, "user") && !has_password)
		reader_mistake(reader, place,
			       "\"user\" needs \"password_file\" or \"password_env\"");
	if (has_password && !has(place, "user"))
		reader_mistake(reader, place, "a password needs \"user\"");
	if (mail->size_limit && mail->size_limit < 10 << 10)
		reader_mistake(reader, place,
			       "\"size_limit\" must be at least 10K, or no report fits");
	if (!mail->maintainers[0])
		replace_list(&mail->maintainers, mail->to);
}

void rules_webhook(Reader *reader, const Place *place, void *target G_GNUC_UNUSED)
{
	allow_one_of(reader, place, KEYS("secret_file", "secret_env"));
	if (!allow_one_of(reader, place, KEYS("url", "url_file", "url_env")))
		reader_mistake(reader, place, "needs \"url\", \"url_file\" or \"url_env\"");
}

void rules_upload(Reader *reader, const Place *place, void *target)
{
	JobUpload *upload = target;

	allow_one_of(reader, place, KEYS("token_file", "token_env"));
	if (!upload->public_url)
		upload->public_url = g_strdup(upload->url);
}

void rules_reviews(Reader *reader, const Place *place, void *target)
{
	const JobReviews *reviews = target;
	Place url = place_member(place, "url"), readable = place_member(place, "readable");

	if (!allow_one_of(reader, place, KEYS("token_file", "token_env")))
		reader_mistake(reader, place, "needs \"token_file\" or \"token_env\"");
	if (reviews->url && g_str_has_prefix(reviews->url, "http:") &&
	    !url_is_loopback(reviews->url))
		reader_mistake(reader, &url,
			       "must start with https://, as the token is sent there");
	for (char **path = reviews->readable; reader->files && *path; path++)
		if (access(*path, R_OK) != 0)
			reader_mistake(reader, &readable, "%s: %s", *path, g_strerror(errno));
}
