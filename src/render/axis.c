#include "render/axis.h"

#include <math.h>

Axis axis_around(double low, double high, double least_span)
{
	double span = fmax(high - low, least_span);
	double unit = pow(10, floor(log10(span / 4)));
	double units = span / 4 / unit;
	double step = unit * (units > 5 ? 10 : units > 2 ? 5 : units > 1 ? 2 : 1);

	return (Axis){floor(low / step) * step, (floor(high / step) + 1) * step, step};
}

int axis_intervals(Axis axis)
{
	return (int)fmin(round((axis.high - axis.low) / axis.step), 12);
}

double axis_place(Axis axis, double value, double from, double to)
{
	return from + (to - from) * (value - axis.low) / (axis.high - axis.low);
}
