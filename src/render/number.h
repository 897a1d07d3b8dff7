/* Numbers for people to read. Each result is to be freed. */
#pragma once

#include <glib.h>

/* "+17%", "+0.4%", "-3.1%"; and the same without its sign. */
char *format_percent(double fraction);
char *format_magnitude(double fraction);

/* "[+13%, +21%]". */
char *format_interval(double low, double high);

/* "644", "12.5", or "-" for NaN. */
char *format_number(double value);

/* "1 run", "2 runs". */
char *format_count(size_t count, const char *noun);

/* For a heading or the start of a sentence. */
char *format_capitalized(const char *text);
