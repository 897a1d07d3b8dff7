/* The values of runs (see sql/), as those who read them back need them. */
#pragma once

#include "compare/metric.h"
#include "store/db.h"

/* For this folder, over `run` joined to run_value. Only a duration is a cost of the work done. */
#define VALUE_IS_PER_WORK "(run_value.metric = 'elapsed' AND coalesce(run.work, 0) > 0)"
#define VALUE_JUDGED "(value * iif(" VALUE_IS_PER_WORK ", run.repeat / run.work, 1))"
#define QUANTITY_COLUMNS                                                                           \
	" run_value.metric AS [quantity.metric], nullif(run_value.score, '') AS [quantity.score]," \
	" unit AS [quantity.unit], higher_is_better AS [quantity.higher_is_better],"               \
	" " VALUE_IS_PER_WORK " AS [quantity.is_per_work]"
#define QUANTITY_FIELDS(Type)                                                                      \
	FIELDS(Type, quantity.metric, quantity.score, quantity.unit, quantity.higher_is_better,    \
	       quantity.is_per_work)

/* Which value it is, and how its numbers are to be read. */
typedef struct {
	const char *metric; /* its name; NULL where the numbers are samples or code size instead */
	const char *score, *unit; /* of a score; the unit may not be known */
	bool higher_is_better, is_per_work;
} Quantity;

/* Fills in what the runs of a finding's hunt say of its `metric` and `score`. */
void store_finding_quantity(Store *store, Arena *arena, int64_t finding, Quantity *quantity);

/* Where the time of one pass went, or of one unit of work. sql/ explains the members. */
typedef struct {
	double user_seconds, kernel_seconds, waiting_seconds, page_faults, context_switches;
} MeanUsage;
RECORD_DECLARE(MeanUsage);

typedef struct {
	const char *name;
	double before, after; /* seconds */
} KernelChange;
RECORD_DECLARE(KernelChange);

/* Means over the pairs behind a finding. */
typedef struct {
	MeanUsage before, after;
	KernelChange *kernel_functions; /* those that grew, by how much */
	size_t kernel_function_count;
} FindingUsage;

/* NULL if its runs do not say. */
FindingUsage *store_finding_usage(Store *store, Arena *arena, int64_t finding);

/* The values of a run, in the order of their names. */
typedef struct {
	Quantity quantity;
	double value; /* of one pass, or of one unit of work */
} ValueRow;

ValueRow *store_run_values(Store *store, Arena *arena, int64_t run, size_t *count);
