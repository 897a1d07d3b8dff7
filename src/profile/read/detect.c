#include "profile/read.h"

#include "profile/read/formats.h"
#include "profile/read/unpack.h"
#include "profile/recording.h"
#include "sys/file.h"
#include "sys/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { LAYER_LIMIT = 3, SNIFF_SIZE = 1 << 20, SNIFF_LINES = 500 };

/* Text may begin with anything, such as the mail that it was pasted into. */
static TextReader *choose_text_reader(Input *input, GError **error)
{
	input_want(input, SNIFF_SIZE);
	g_autoptr(Input) start = input_from_memory(input->next, MIN(input->available, SNIFF_SIZE));
	g_auto(Lines) lines = lines_from(start);
	g_autofree char *first = NULL;
	bool folded = false;
	unsigned seen = 0;

	for (char *line; seen < SNIFF_LINES && (line = lines_next(&lines));) {
		char *unquoted = line_unquote(line);

		if (callgrind_is_line(skip_space(line)))
			return callgrind_read;
		/* Cachegrind's header repeats a command line, which may look like anything. */
		if (g_str_has_prefix(line, "cmd: ") && first)
			continue;
		if (perf_report_is_line(unquoted))
			return perf_report_read;
		if (*unquoted != '#' && !folded && script_is_line(unquoted))
			return script_read;
		if (*skip_space(line) == '\0' || *line == '#')
			continue;
		if (seen++ == 0)
			first = text_clean_line(line, 60);
		/* One stack can be longer than all that we look at. */
		folded |= folded_is_line(line) && (seen == 1 || strchr(line, ';'));
		folded |= lines.unfinished && input->available >= SNIFF_SIZE && strchr(line, ';');
	}
	if (folded)
		return folded_read;
	if (!first && !start->error)
		error_set(error, "holds no samples");
	else if (start->error)
		error_set(error, "is not a profile: it is binary, but neither perf.data nor a "
				 "recording");
	else
		error_set(error,
			  "is not a profile: expected a recording, perf.data, the output of perf "
			  "report --stdio, perf script, callgrind or cachegrind, or folded stacks, "
			  "but "
			  "it begins \"%s\"",
			  first);
	return NULL;
}

static bool read_format(Profile *profile, Input *input, bool with_chains, GError **error)
{
	if (perf_data_is_next(input))
		return perf_data_read(profile, input, with_chains, error);
	if (input_starts_with(input, "\177ELF", 4))
		return error_set(error,
				 "is a program, not a profile; sample it with bisect record");
	if (input_starts_with(input, "\xef\xbb\xbf", 3))
		input_advance(input, 3);

	TextReader *reader = input_starts_with(input, RECORDING_MAGIC, strlen(RECORDING_MAGIC))
				     ? recording_read
				     : choose_text_reader(input, error);
	if (!reader)
		return false;
	g_auto(Lines) lines = lines_from(input);
	return reader(profile, &lines, error);
}

static Profile *read_input(Input *outermost, bool with_chains, GError **error)
{
	g_autoptr(Input) input = outermost;
	g_autoptr(Profile) profile = profile_new();
	g_autoptr(GError) failure = NULL;
	unsigned layers = 0;

	for (Input *inner; (inner = unpack_layer(input));) {
		input = inner;
		if (++layers > LAYER_LIMIT) {
			error_set(error, "is packed more than %d times over", LAYER_LIMIT);
			return NULL;
		}
	}
	read_format(profile, input, with_chains, &failure);
	profile->truncated |= input_was_cut_short(input);

	/* What went wrong with the bytes is the cause of whatever the reader made of them. */
	if (input_error(input))
		g_propagate_error(error, g_error_copy(input_error(input)));
	else if (profile->truncated && !profile_main_event(profile))
		error_set(error, "is cut short before its first sample");
	else if (failure)
		g_propagate_error(error, g_steal_pointer(&failure));
	else if (!profile_main_event(profile))
		error_set(error, "holds no samples");
	else
		return g_steal_pointer(&profile);
	return NULL;
}

static Profile *read_and_warn(Input *input, bool with_chains, GError **error)
{
	Profile *profile = read_input(input, with_chains, error);

	if (profile && profile->truncated)
		profile_warn(profile, "the file is truncated; this is what it holds");
	return profile;
}

Profile *profile_read_bytes(const void *bytes, size_t size, GError **error)
{
	return read_and_warn(input_from_memory(bytes, size), true, error);
}

static Profile *read_path(const char *path, bool with_chains, GError **error)
{
	bool is_standard_input = g_str_equal(path, "-");

	if (!is_standard_input && g_file_test(path, G_FILE_TEST_IS_DIR)) {
		error_set(error,
			  "%s: is a folder; if perf record --threads made it, use the output of "
			  "perf script",
			  path);
		return NULL;
	}
	g_auto(Fd) file = is_standard_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0) {
		error_set_errno(error, "%s", path);
		return NULL;
	}
	Profile *profile = read_and_warn(input_from_descriptor(file), with_chains, error);
	if (!profile)
		error_prefix(error, "%s", is_standard_input ? "standard input" : path);
	return profile;
}

Profile *profile_read_file(const char *path, GError **error)
{
	return read_path(path, true, error);
}

Profile *profile_read_self_cost(const char *path, GError **error)
{
	return read_path(path, false, error);
}
