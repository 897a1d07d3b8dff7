#include "report/quantity.h"

#include "sys/text.h"

#include <math.h>

enum { LONGEST_NAME = 120, LONGEST_UNIT = 20, MEBIBYTE = 1 << 20 };

char *quantity_name(const Quantity *quantity)
{
	if (!quantity->score)
		return g_strdup(metric_find(quantity->metric)->quantity);

	g_autofree char *name = text_clean_line(quantity->score, LONGEST_NAME);
	return g_strconcat("score ", name, NULL);
}

const char *quantity_key(const Quantity *quantity)
{
	return quantity->score ? quantity->score : quantity->metric;
}

static bool is_in(const Quantity *quantity, const char *unit)
{
	return !quantity->score && g_str_equal(quantity_unit(quantity), unit);
}

const char *quantity_unit(const Quantity *quantity)
{
	return quantity->score ? quantity->unit : metric_find(quantity->metric)->unit;
}

const char *quantity_basis(const Quantity *quantity)
{
	return quantity->is_per_work ? " per unit of work" : "";
}

/* Four digits tell the ticks of any axis apart. */
static char *with_unit(double value, const char *unit)
{
	g_autofree char *shown = text_clean_line(unit ? unit : "", LONGEST_UNIT);
	bool is_long = fabs(value) >= 1000 && fabs(value) < 1e12;

	if (isnan(value))
		return g_strdup("-");
	return g_strchomp(g_strdup_printf("%.*g %s", is_long ? 13 : 4,
					  is_long ? round(value) : value, shown));
}

char *format_seconds(double seconds)
{
	static const char *const units[] = {"s", "ms", "\u00b5s", "ns"};
	size_t unit = 0;

	for (; seconds != 0 && fabs(seconds) < 0.1 && unit + 1 < G_N_ELEMENTS(units); unit++)
		seconds *= 1000;
	return with_unit(seconds, units[unit]);
}

char *quantity_format(const Quantity *quantity, double value)
{
	if (is_in(quantity, "seconds"))
		return format_seconds(value);
	return is_in(quantity, "bytes") ? with_unit(value / MEBIBYTE, "MiB")
					: with_unit(value, quantity_unit(quantity));
}

Axis quantity_axis(const Quantity *quantity, double low, double high, double least_span)
{
	double unit = is_in(quantity, "bytes") ? MEBIBYTE : 1;
	Axis axis = axis_around(low / unit, high / unit, least_span / unit);

	return (Axis){axis.low * unit, axis.high * unit, axis.step * unit};
}

double quantity_change(const Quantity *quantity, double before, double after)
{
	return (quantity->higher_is_better ? before / after : after / before) - 1;
}

double quantity_plain_change(const Quantity *quantity, double change)
{
	return quantity->higher_is_better ? 1 / (1 + change) - 1 : change;
}

bool quantity_equal(const Quantity *one, const Quantity *other)
{
	return g_strcmp0(one->score, other->score) == 0 &&
	       g_strcmp0(one->metric, other->metric) == 0 &&
	       g_strcmp0(one->unit, other->unit) == 0 && one->is_per_work == other->is_per_work &&
	       one->higher_is_better == other->higher_is_better;
}

json_t *quantity_to_json(const Quantity *quantity)
{
	return json_pack(
		"{s:o, s:o, s:o, s:s, s:b}", "metric", json_text(quantity_key(quantity)), "score",
		json_text(quantity->score), "unit", json_text(quantity_unit(quantity)), "better",
		quantity->higher_is_better ? "higher" : "lower", "per_work", quantity->is_per_work);
}

json_t *change_add_to_json(json_t *object, SearchChange change)
{
	json_object_update_new(
		object, json_pack("{s:o,s:[oo]}", "change", json_finite(change.change), "interval",
				  json_finite(change.low), json_finite(change.high)));
	return object;
}
