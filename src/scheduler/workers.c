#include "scheduler/workers.h"

#include "scheduler/spawn.h"
#include "state/paths.h"
#include "sys/lock.h"
#include "sys/log.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only a parent is told that a process has ended; any other must look. */
static const double LOOK_SECONDS = 0.2;
static const double GRACE_SECONDS = 30;

typedef struct {
	pid_t pid; /* 0 unless this engine started it */
	bool reaped;
	int wait_status;
	GError *start_error;
	double stopped_at;
} Worker;

static void worker_free(void *data)
{
	Worker *worker = data;

	g_clear_error(&worker->start_error);
	g_free(worker);
}

GHashTable *workers_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, worker_free);
}

static Worker *worker_of(Engine *engine, const Attempt *attempt)
{
	Worker *worker = g_hash_table_lookup(engine->workers, ID_TO_KEY(attempt->id));

	if (!worker) {
		worker = g_new0(Worker, 1);
		g_hash_table_insert(engine->workers, ID_TO_KEY(attempt->id), worker);
	}
	return worker;
}

static void remove_files(const Engine *engine, int64_t attempt)
{
	static const char *const suffixes[] = {"result", "log", "lock"};

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		g_autofree char *path = state_attempt_file(engine->state, attempt, suffixes[i]);

		unlink(path);
	}
}

static GPtrArray *list_secret_variables(const Engine *engine)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GList) jobs = g_hash_table_get_values(engine->jobs);

	for (const GList *job = jobs; job; job = job->next)
		job_list_secret_variables(job->data, names);
	return names;
}

void worker_start(Engine *engine, const Attempt *attempt)
{
	Worker *worker = worker_of(engine, attempt);
	const WorkKind *kind = attempt->kind;
	Work work = {.state = engine->state, .request = attempt->request};

	/* After a restore from a backup, ids come round again. */
	remove_files(engine, attempt->id);
	log_debug("%s", attempt->summary);
	if (attempt->config)
		work.job = engine_job(engine, attempt->config, &worker->start_error);

	g_autoptr(GPtrArray) secrets = kind->runs_commits ? list_secret_variables(engine) : NULL;

	if (!worker->start_error)
		worker->pid = spawn_worker(attempt->id, kind, work, secrets, &worker->start_error);
	if (worker->start_error)
		engine_wait_until(engine, engine->now);
}

bool worker_has_ended(Engine *engine, const Attempt *attempt)
{
	Worker *worker = worker_of(engine, attempt);

	if (worker->pid && !worker->reaped) {
		if (waitpid(worker->pid, &worker->wait_status, WNOHANG) == 0)
			return false;
		worker->reaped = true;
	}
	/* The commands of a worker that was killed hold its lock until they are gone too. */
	g_autofree char *lock = state_attempt_file(engine->state, attempt->id, "lock");
	if (!lock_is_held(lock))
		return true;
	engine_wake_at(engine, engine->now + LOOK_SECONDS);
	return false;
}

static void pass_on_warnings(const char *log)
{
	static const char prefix[] = "bisect: warning: ";
	g_auto(GStrv) lines = g_strsplit(log, "\n", -1);

	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, prefix))
			log_warning("%s", *line + strlen(prefix));
}

static void explain_loss(const Worker *worker, const char *log, GError **error)
{
	int signal = WIFSIGNALED(worker->wait_status) ? WTERMSIG(worker->wait_status) : 0;

	if (worker->start_error)
		g_propagate_error(error, g_error_copy(worker->start_error));
	else if (!worker->reaped || signal == SIGKILL)
		error_set_code(error, ERROR_INTERRUPTED, "its worker was killed");
	else
		error_set_code(error, ERROR_TRANSIENT, "its worker left no result (%s)%s%s",
			       signal ? g_strsignal(signal) : "is the disk full?", *log ? ": " : "",
			       log);
}

static void *read_result(const RecordType *type, const json_t *json, Arena *arena, GError **error)
{
	void *result = arena_keep(arena, g_malloc0(type->size));
	/* The first release wrote a result that is only a list as a bare array. */
	bool good = json_is_array(json) ? record_set(type->fields, result, json, arena, error)
					: record_from_json(type, result, json, arena, error);

	return good ? result : NULL;
}

const void *worker_collect(Engine *engine, const Attempt *attempt, GError **error)
{
	g_autofree char *path = state_attempt_file(engine->state, attempt->id, "result");
	g_autofree char *log_path = state_attempt_file(engine->state, attempt->id, "log");
	g_autofree char *log = file_read_tail(log_path, 20);

	pass_on_warnings(log);
	if (access(path, F_OK) != 0) {
		explain_loss(worker_of(engine, attempt), log, error);
		return NULL;
	}

	g_autoptr(json_t) result = spawn_read_result(path, error);
	return result ? read_result(attempt->kind->result, result, engine->arena, error) : NULL;
}

void worker_stop(Engine *engine, const Attempt *attempt)
{
	Worker *worker = worker_of(engine, attempt);
	pid_t pid = worker->pid ? worker->pid : spawn_find(engine->state, attempt->id);

	if (worker->reaped || !pid)
		return;
	if (!worker->stopped_at) {
		worker->stopped_at = engine->now;
		kill(pid, SIGTERM);
	}
	if (engine->now >= worker->stopped_at + GRACE_SECONDS)
		kill(pid, SIGKILL);
	else
		engine_wake_at(engine, worker->stopped_at + GRACE_SECONDS);
}

bool worker_is_ours(const Engine *engine, const Attempt *attempt)
{
	const Worker *worker = g_hash_table_lookup(engine->workers, ID_TO_KEY(attempt->id));

	return worker && worker->pid;
}

void worker_forget(Engine *engine, int64_t attempt)
{
	remove_files(engine, attempt);
	g_hash_table_remove(engine->workers, ID_TO_KEY(attempt));
}

void workers_remove_strays(Engine *engine)
{
	g_autofree char *folder = state_folder(engine->state, STATE_WORK);
	g_auto(GStrv) names = file_list(folder, NULL);

	for (char **name = names; name && *name; name++) {
		int64_t attempt = g_ascii_strtoll(*name, NULL, 10);
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		if (attempt > 0 && !g_hash_table_contains(engine->workers, ID_TO_KEY(attempt)))
			unlink(path);
	}
}
