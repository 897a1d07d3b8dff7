/* The scale of a figure. */
#pragma once

typedef struct {
	double low, high, step;
} Axis;

/* About four round ticks that enclose the values. */
Axis axis_around(double low, double high, double least_span);

int axis_intervals(Axis axis);

/* Where a value lies, if the axis is drawn from `from` to `to`. */
double axis_place(Axis axis, double value, double from, double to);
