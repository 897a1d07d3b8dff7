#include "support/board.h"

#include "sys/file.h"

int reset_test_board(void **state G_GNUC_UNUSED)
{
	g_setenv("SCRATCH", scratch_path(""), TRUE);
	return !(file_remove_tree(scratch_path("work"), NULL) &&
		 file_remove_tree(scratch_path("payload"), NULL) &&
		 file_make_folder(scratch_path("payload"), NULL));
}

BoardSpec test_board(const char *prefix)
{
	static const char *words[] = {"sh", "-c", NULL, "prefix", NULL};

	if (prefix)
		words[2] = prefix;
	return (BoardSpec){.name = WORD("test"),
			   .kind = prefix ? BOARD_EXEC : BOARD_LOCAL,
			   .exec = (char **)words,
			   .work_dir = WORD(scratch_path("work")),
			   .lock = WORD(scratch_path("lock"))};
}

static bool try_run(const BoardSpec *board, const RunSpec *spec, unsigned repeat, RunResult *result,
		    GError **error)
{
	RunRequest request = {spec, scratch_path("payload"), "payload", repeat,
			      scratch_path("checksums")};
	g_autoptr(BoardSession) session = board_open(board, error);

	return session && board_run(session, &request, result, error);
}

RunResult run_once(const BoardSpec *board, const RunSpec *spec, unsigned repeat)
{
	g_autoptr(GError) error = NULL;
	RunResult result = {0};

	try_run(board, spec, repeat, &result, &error);
	assert_no_error(error);
	return result;
}

void assert_run_fails(const BoardSpec *board, const RunSpec *spec, ErrorCode code, const char *part)
{
	g_autoptr(GError) error = NULL;
	g_auto(RunResult) result = {0};

	assert_false(try_run(board, spec, 1, &result, &error));
	assert_contains(error->message, part);
	assert_contains(error->message, "board test: ");
	assert_true(error_is(error, code));
	assert_null(result.profile);
}

uint64_t samples_in(const Profile *profile, const char *function)
{
	const ProfileEvent *event = profile ? profile_main_event(profile) : NULL;
	uint64_t samples = 0;

	for (unsigned i = 0; event && i < event->samples->len; i++) {
		const ProfileSample *sample = &g_array_index(event->samples, ProfileSample, i);

		if (!function || g_strcmp0(sample->stack->location->function->name, function) == 0)
			samples += sample->cost.samples;
	}
	return samples;
}

void skip_unless_sampling(const BoardSpec *board)
{
	RecordRequest request = {(const char *[]){"true", NULL}};
	g_auto(RecordResult) result = {0};
	GError *error = NULL;

	if (board_record(board, &request, &result, &error))
		return;
	bool is_refused = strstr(error->message, "sampling is forbidden") ||
			  strstr(error->message, "there is no perf_event_open here");
	print_message("%s\n", error->message);
	g_error_free(error);
	if (is_refused)
		skip();
	fail();
}
