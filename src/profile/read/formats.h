/* The reader of each format, for detect.c. Each fills an empty profile. */
#pragma once

#include "profile/profile.h"
#include "profile/read/lines.h"

/* Limits that keep a small, much compressed file from filling memory. */
enum { READ_EVENT_LIMIT = 1024, READ_STACK_LIMIT = 32 << 20, READ_FUNCTION_LIMIT = 4 << 20 };

typedef bool TextReader(Profile *profile, Lines *lines, GError **error);

/* Fails once the profile has outgrown them. Readers call it after each line or record. */
bool read_check_limits(const Profile *profile, GError **error);

/* Adds one sample, and keeps the event's period for as long as all samples have the same. */
void read_add_sample(ProfileEvent *event, const ProfileStack *stack, uint64_t period);

/* Text before it is passed over. */
bool perf_data_is_next(Input *input);
bool perf_data_read(Profile *profile, Input *input, bool with_chains, GError **error);

bool perf_report_is_line(char *line);
bool perf_report_read(Profile *profile, Lines *lines, GError **error);

bool script_is_line(char *line);
bool script_read(Profile *profile, Lines *lines, GError **error);

bool callgrind_is_line(const char *line);
bool callgrind_read(Profile *profile, Lines *lines, GError **error);

bool recording_read(Profile *profile, Lines *lines, GError **error);

bool folded_is_line(char *line);
bool folded_read(Profile *profile, Lines *lines, GError **error);
