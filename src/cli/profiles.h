/* What the commands that read profiles share. */
#pragma once

#include "cli/cli.h"
#include "profile/profile.h"

typedef struct {
	bool self_only; /* callers are not needed */
	char *symbol_root, *kallsyms;
	char *job, *benchmark, *board; /* choose among a commit's runs */
} ProfileOptions;

void profile_options_clear(ProfileOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProfileOptions, profile_options_clear)

/* Entries for a command's table of options. */
GOptionEntry cli_text_option(const char *name, char **value, const char *help, const char *what);

#define SYMBOL_OPTIONS(options)                                                                    \
	cli_text_option("symbol-root", &(options).symbol_root,                                     \
			"Look for binaries and debug files in this folder", "DIR"),                \
		cli_text_option("kallsyms", &(options).kallsyms,                                   \
				"A copy of the recorded machine's /proc/kallsyms", "FILE")

#define STORED_RUN_OPTIONS(options)                                                                \
	cli_text_option("job", &(options).job, "Of a commit: only this job", "NAME"),              \
		cli_text_option("benchmark", &(options).benchmark,                                 \
				"Of a commit: only this benchmark", "NAME"),                       \
		cli_text_option("board", &(options).board, "Of a commit: only this board", "NAME")

/* Each adds the symbols that can be found, and logs what a reader should know about the profile. */
Profile *cli_read_profile(const char *path, const ProfileOptions *options, GError **error);
bool cli_complete_profile(Profile *profile, const char *source, const ProfileOptions *options,
			  GError **error);
