/* What every unit test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#define TEST(behaviour) static void behaviour(void **state G_GNUC_UNUSED)

/* A path in a folder that is removed when the test program ends. Not to be freed. */
const char *scratch_path(const char *name);

/* Writes a file there, making its folders, and returns its path. */
const char *scratch_write(const char *name, const char *content);

/* Runs a shell script in that folder and fails the test if it fails. */
void scratch_shell(const char *script);

void assert_no_error(const GError *error);
void assert_contains(const char *text, const char *part);
