#include "render/number.h"

#include <math.h>

char *format_magnitude(double fraction)
{
	double percent = fabs(fraction) * 100;

	return g_strdup_printf("%.*f%%", percent < 9.95 ? 1 : 0, percent);
}

char *format_percent(double fraction)
{
	if (isnan(fraction))
		return g_strdup("-");

	g_autofree char *size = format_magnitude(fraction);
	return g_strconcat(fraction <= -0.0005 ? "-" : "+", size, NULL);
}

char *format_interval(double low, double high)
{
	g_autofree char *from = format_percent(low), *to = format_percent(high);

	return g_strdup_printf("[%s, %s]", from, to);
}

char *format_number(double value)
{
	if (isnan(value))
		return g_strdup("-");
	if (value > 0 && value < 0.995)
		return g_strdup_printf("%.2f", value);
	return g_strdup_printf("%.*f", value < 99.95 && value != floor(value) ? 1 : 0, value);
}

char *format_count(size_t count, const char *noun)
{
	return g_strdup_printf("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

char *format_capitalized(const char *text)
{
	char *copy = g_strdup(text);

	*copy = g_ascii_toupper(*copy);
	return copy;
}
