/* The reader of each format, for read.c. Each fills an empty profile. */
#pragma once

#include "profile/lines.h"
#include "profile/profile.h"

#define RECORDING_MAGIC "bisect-recording\t"

/* Limits that keep a small, much compressed file from filling memory. */
enum { READ_EVENT_LIMIT = 1024, READ_STACK_LIMIT = 32 << 20, READ_FUNCTION_LIMIT = 4 << 20 };

typedef bool TextReader(Profile *profile, Lines *lines, GError **error);

/* Fails once the profile has outgrown them. Readers call it after each line or record. */
bool read_check_limits(const Profile *profile, GError **error);

/* A whole number from a weight that was worked out, and may be out of range. */
uint64_t read_round(double value);

/* Adds one sample, and keeps the event's period for as long as all samples have the same. */
void read_add_sample(ProfileEvent *event, const ProfileStack *stack, uint64_t period);

bool perf_data_is_next(Input *input);
bool perf_data_read(Profile *profile, Input *input, bool with_chains, GError **error);

bool perf_report_is_line(char *line);
bool perf_report_read(Profile *profile, Lines *lines, GError **error);

bool script_is_line(char *line);
bool script_read(Profile *profile, Lines *lines, GError **error);

bool recording_read(Profile *profile, Lines *lines, GError **error);

bool folded_is_line(char *line);
bool folded_read(Profile *profile, Lines *lines, GError **error);
