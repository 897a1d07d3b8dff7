#include <math.h>

#include "compare/runs.h"
#include "sim/random.h"
#include "stats/belief.h"
#include "stats/evidence.h"
#include "stats/run_table.h"
#include "support/unit.h"

enum { FUNCTIONS = 8, MOST_RUNS = 200 };

static const double COSTS[FUNCTIONS] = {3000, 2000, 1500, 1000, 800, 644, 500, 400};

typedef struct {
	double samples[MOST_RUNS * FUNCTIONS];
} Runs;

/* Function 0's cost is multiplied by `factor`. */
static RunTable draw(Runs *runs, size_t count, Noise noise, double factor, Random *random)
{
	for (size_t r = 0; r < count; r++) {
		double common = noise.common * random_normal(random);

		for (size_t f = 0; f < FUNCTIONS; f++) {
			double mean = COSTS[f] * exp(common + noise.own * random_normal(random));

			runs->samples[r * FUNCTIONS + f] =
				random_count(random, f ? mean : mean * factor);
		}
	}
	return (RunTable){count, FUNCTIONS, runs->samples};
}

TEST(a_lone_function_gives_a_finite_noise)
{
	for (uint64_t seed = 1; seed <= 200; seed++) {
		Random random = {seed};
		double samples[7];

		for (size_t r = 0; r < G_N_ELEMENTS(samples); r++)
			samples[r] = random_count(&random, 1000);

		Variances noise = squares_variances(runs_squares(&(RunTable){7, 1, samples}));

		assert_true(noise.own == 0);
		assert_true(noise.common >= 0 && noise.common < 0.01);
	}
}

TEST(looking_after_every_observation_keeps_the_error_rate)
{
	Random random = {1};
	unsigned by_evidence = 0, by_fixed_test = 0;

	for (int series = 0; series < 4000; series++) {
		double sum = random_normal(&random), squares = sum * sum;
		bool evident = false, significant = false;

		for (int n = 2; n <= 100; n++) {
			double value = random_normal(&random);

			sum += value;
			squares += value * value;

			Estimate estimate = {sum / n, sqrt((squares - sum * sum / n) / (n - 1) / n),
					     n - 1, n};

			evident |= evidence_above_zero(estimate) >= 20;
			significant |= n >= 30 && estimate.mean > 2.05 * estimate.error;
		}
		by_evidence += evident;
		by_fixed_test += significant;
	}
	/* Both promise 1 in 40. */
	assert_in_range(by_evidence, 10, 100);
	assert_true(by_fixed_test > 200);
}

TEST(an_interval_excludes_zero_just_when_the_evidence_passes)
{
	Estimate estimate = {0, 0.03, 14, 5};

	estimate.mean = evidence_margin(estimate, 2000);
	assert_float_equal(evidence_above_zero(estimate), 2000, 0.01);
}

TEST(quantiles_match_the_tables)
{
	assert_float_equal(normal_tail(1.96), 0.025, 1e-5);
	assert_float_equal(student_quantile(0.025, 10), 2.228, 0.01);
	assert_float_equal(student_quantile(0.0005, 5), 6.869, 0.3);
}

TEST(a_burst_is_pulled_in_and_the_rest_left_alone)
{
	double values[] = {0.01, -0.01, 0.9, 0, 0.02};

	clip_outliers(values, G_N_ELEMENTS(values), 0.02);
	assert_float_equal(values[2], 0.06, 1e-6);
	assert_float_equal(values[1], -0.01, 1e-9);
}

TEST(a_boards_noise_is_told_from_counting)
{
	Random random = {2};
	Runs runs;
	RunTable table = draw(&runs, MOST_RUNS, (Noise){0.08, 0.03}, 1, &random);
	Variances noise = squares_variances(runs_squares(&table));

	assert_float_equal(sqrt(noise.common), 0.08, 0.01);
	assert_float_equal(sqrt(noise.own), 0.03, 0.005);
	table = draw(&runs, MOST_RUNS, (Noise){0}, 1, &random);
	noise = squares_variances(runs_squares(&table));
	assert_true(sqrt(noise.common) < 0.005 && sqrt(noise.own) < 0.01);
}

TEST(old_noise_fades)
{
	Noise noise = noise_merge((Noise){0.1, 0, 1e6}, (Noise){0, 0, 600});

	assert_float_equal(noise.common, 0.05, 1e-6);
}

TEST(a_comparison_sees_past_the_boards_speed)
{
	Random random = {3};
	Runs runs[2];
	Difference rows[FUNCTIONS], total;
	unsigned caught = 0, false_alarms = 0;

	for (int i = 0; i < 200; i++) {
		RunTable before = draw(&runs[0], 10, (Noise){0.05, 0.02}, 1, &random);
		RunTable after =
			draw(&runs[1], 10, (Noise){0.05, 0.02}, i % 2 ? 1.2 : 0.5, &random);

		assert_true(compare_runs(&before, &after, false, THRESHOLDS_DEFAULT, rows, &total));
		caught += rows[0].verdict == (i % 2 ? COMPARE_SLOWER : COMPARE_FASTER);
		for (size_t f = 1; f < FUNCTIONS; f++)
			false_alarms += rows[f].verdict != COMPARE_UNPROVEN;
	}
	assert_in_range(caught, 196, 200);
	assert_in_range(false_alarms, 0, 1);
}

TEST(pairs_cancel_a_drift_that_unpaired_runs_cannot)
{
	double before[6], after[6];
	Difference row, total;

	for (int r = 0; r < 6; r++) {
		before[r] = 10000 * pow(1.3, r);
		after[r] = 1.21 * before[r];
	}
	for (int paired = 0; paired < 2; paired++) {
		compare_runs(&(RunTable){6, 1, before}, &(RunTable){6, 1, after}, paired,
			     THRESHOLDS_DEFAULT, &row, &total);
		assert_float_equal(row.change, 0.21, 0.001);
		assert_int_equal(row.verdict, paired ? COMPARE_SLOWER : COMPARE_UNPROVEN);
	}
}

TEST(one_run_a_side_proves_nothing)
{
	Difference rows[2], total;

	assert_true(compare_runs(&(RunTable){1, 2, (double[]){644, 5000}},
				 &(RunTable){1, 2, (double[]){721, 5000}}, false,
				 THRESHOLDS_DEFAULT, rows, &total));
	assert_int_equal(rows[0].verdict, COMPARE_UNPROVEN);
	assert_true(rows[0].low < 0 && rows[0].change > 0.11);
}

static Belief believe(const Measurement *measurements, size_t count)
{
	Belief belief;

	belief_init(&belief, 4);
	for (size_t g = 0; g < belief.gaps; g++)
		belief.odds[g].prior = 0.25;
	belief_update(&belief, measurements, count, 0.1, 1);
	return belief;
}

TEST(a_belief_halves_the_line_and_finds_both_of_two_jumps)
{
	const Measurement measurements[] = {
		{{0, 4}, 0.4, 1e-4}, {{0, 2}, 0.2, 1e-4}, {{0, 1}, 0.2, 1e-4}, {{2, 3}, 0.0, 1e-4}};
	Belief belief = believe(measurements, 1);
	Span span = belief_best_span(&belief, 1e-3, NULL, 0);

	assert_int_equal(span.to - span.from, 2);
	belief_deinit(&belief);
	belief = believe(measurements, G_N_ELEMENTS(measurements));
	for (size_t g = 0; g < belief.gaps; g++)
		assert_float_equal(belief.odds[g].passes, g == 0 || g == 3, 0.01);
	belief_deinit(&belief);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_lone_function_gives_a_finite_noise),
		cmocka_unit_test(looking_after_every_observation_keeps_the_error_rate),
		cmocka_unit_test(an_interval_excludes_zero_just_when_the_evidence_passes),
		cmocka_unit_test(quantiles_match_the_tables),
		cmocka_unit_test(a_burst_is_pulled_in_and_the_rest_left_alone),
		cmocka_unit_test(a_boards_noise_is_told_from_counting),
		cmocka_unit_test(old_noise_fades),
		cmocka_unit_test(a_comparison_sees_past_the_boards_speed),
		cmocka_unit_test(pairs_cancel_a_drift_that_unpaired_runs_cannot),
		cmocka_unit_test(one_run_a_side_proves_nothing),
		cmocka_unit_test(a_belief_halves_the_line_and_finds_both_of_two_jumps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
