/* Single values of a job file. */
#pragma once

#include "sys/json.h"

/* Each gives NaN for what is not a number, or a string of a number and a known unit. */
double value_share(const json_t *value);
double value_duration(const json_t *value);
double value_size(const json_t *value);

/* Make a path absolute. A program without a slash, and a repository's URL, stay as they are. */
char *value_path(const char *text, const char *folder);
char *value_program(const char *text, const char *folder);
char *value_repo(const char *text, const char *folder);

/* Each says what is wrong, or returns NULL. None repeats the text, which may hold a secret. */
const char *value_check_line(const char *text);
const char *value_check_word(const char *text);
const char *value_check_name(const char *text);
const char *value_check_variable(const char *text);
const char *value_check_checksum(const char *text);
const char *value_check_inner_path(const char *text);
const char *value_check_board_path(const char *text);
const char *value_check_event(const char *text);
const char *value_check_pattern(const char *text);
const char *value_check_direction(const char *text);
const char *value_check_cpus(const char *text);
const char *value_check_address(const char *text);
const char *value_check_domain(const char *text);
const char *value_check_host(const char *text);
const char *value_check_mail_format(const char *text);
const char *value_check_webhook_format(const char *text);
const char *value_check_forge(const char *text);
const char *value_check_project(const char *text);
const char *value_check_label(const char *text);
const char *value_check_repo(const char *text);
const char *value_check_smtp_url(const char *text);
const char *value_check_web_url(const char *text);
const char *value_check_commit_url(const char *text);
