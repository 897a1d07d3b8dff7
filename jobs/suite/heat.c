/*
 * Floating point: steady heat flow in a plate, by conjugate gradients on a sparse matrix.
 * The input gives the plate's side in cells, then "x y power" for each source of heat.
 */
#include "suite.h"

#include <math.h>

#define KERNEL __attribute__((noinline))

/* Compressed sparse rows. */
typedef struct {
	int size;
	int *row_start, *columns;
	double *values, *diagonal;
} Matrix;

static double conductivity(int x, int y)
{
	return 1 + (x / 8 + y / 12) % 3;
}

/* The rim is held at zero, so a cell outside the plate adds to the diagonal alone. */
static Matrix assemble(int side)
{
	static const int steps[4][2] = {{0, -1}, {-1, 0}, {1, 0}, {0, 1}};
	int size = side * side, used = 0;
	Matrix matrix = {size, allocate(size, sizeof(int)), allocate(4 * size, sizeof(int)),
			 allocate(4 * size, sizeof(double)), allocate(size, sizeof(double))};
	for (int row = 0; row < size; row++) {
		for (int i = 0; i < 4; i++) {
			int x = row % side + steps[i][0], y = row / side + steps[i][1];
			double flow =
				(conductivity(row % side, row / side) + conductivity(x, y)) / 2;
			matrix.diagonal[row] += flow;
			if (x < 0 || y < 0 || x == side || y == side)
				continue;
			matrix.columns[used] = y * side + x;
			matrix.values[used++] = -flow;
		}
		matrix.row_start[row + 1] = used;
	}
	return matrix;
}

static KERNEL void multiply(const Matrix *matrix, const double *vector, double *product)
{
	for (int row = 0; row < matrix->size; row++) {
		double sum = matrix->diagonal[row] * vector[row];
		for (int i = matrix->row_start[row]; i < matrix->row_start[row + 1]; i++)
			sum += matrix->values[i] * vector[matrix->columns[i]];
		product[row] = sum;
	}
}

static KERNEL void precondition(const Matrix *matrix, const double *vector, double *scaled)
{
	for (int row = 0; row < matrix->size; row++)
		scaled[row] = vector[row] / matrix->diagonal[row];
}

static KERNEL double dot(int size, const double *left, const double *right)
{
	double sum = 0;
	for (int i = 0; i < size; i++)
		sum += left[i] * right[i];
	return sum;
}

static KERNEL void blend(int size, double keep, double *into, double take, const double *from)
{
	for (int i = 0; i < size; i++)
		into[i] = keep * into[i] + take * from[i];
}

/* Uses up `residual`, which starts as the sources. */
static void solve(const Matrix *matrix, double *residual, double *solution)
{
	int size = matrix->size;
	double *direction = allocate(size, sizeof(double)), *work = allocate(size, sizeof(double));
	precondition(matrix, residual, direction);
	double error = dot(size, residual, direction), goal = error * 1e-16;
	while (error > goal) {
		multiply(matrix, direction, work);
		double step = error / dot(size, direction, work), previous = error;
		blend(size, 1, solution, step, direction);
		blend(size, 1, residual, -step, work);
		precondition(matrix, residual, work);
		error = dot(size, residual, work);
		blend(size, error / previous, direction, 1, work);
	}
	free(direction);
	free(work);
}

int main(int argc, char **argv)
{
	FILE *input = open_input(argc, argv);
	int side, x, y;
	if (fscanf(input, "%d", &side) != 1 || side < 1 || side > 4000)
		give_up("the input must start with a side from 1 to 4000");

	static Matrix matrix;
	static double *sources, *temperatures;
	matrix = assemble(side);
	sources = allocate(matrix.size, sizeof(double));
	temperatures = allocate(matrix.size, sizeof(double));
	for (double power; fscanf(input, "%d %d %lf", &x, &y, &power) == 3;) {
		if (x < 0 || y < 0 || x >= side || y >= side)
			give_up("a source is outside the plate");
		sources[y * side + x] += power;
	}
	solve(&matrix, sources, temperatures);

	/* Few digits, so that fused and unfused arithmetic agree. */
	for (int i = 1; i < 8; i++)
		printf("%.2f\n", temperatures[side * i / 8 * (side + 1)]);
	printf("norm %.1f\n", sqrt(dot(matrix.size, temperatures, temperatures)));
	return 0;
}
