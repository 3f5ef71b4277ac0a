/*
 * gemm.c
 *		The cost model of a dense matrix product: input [m, k] times weight [n, k].
 */
#include <math.h>

#include "model/cost_model.h"

/* How far a part-filled tile of tokens goes towards the cost of a full one. */
#define TILE_SHARE 0.6

enum
{
	WORK_PRODUCTS,
	WORK_WEIGHT,
	WORK_INPUT,
	WORK_OUTPUT,
	WORK_DEPTH
};

enum
{
	LAUNCH,
	PER_PRODUCT,
	PER_WEIGHT,
	PER_INPUT,
	PER_OUTPUT,
	PER_DEPTH,
	PER_INPUT_PASS,
	PER_OUTPUT_PASS,
	NPARAMETERS
};

/* Kernels work on tiles of tokens, so latency is a staircase in m. */
static double
gemm_token_scale(double m)
{
	int64_t whole = (int64_t) m;
	int64_t tile = (int64_t) 16 << ((m > 32) + (m > 64) + (m > 256));

	whole += (double) whole < m;
	return m + TILE_SHARE * ((double) ((whole + tile - 1) & -tile) - m);
}

static void
gemm_work(double m, const double *shape, bool gated, double *work)
{
	double n = shape[0];
	double k = shape[1];

	(void) gated;
	work[WORK_PRODUCTS] = m * n * k;
	work[WORK_WEIGHT] = n * k;
	work[WORK_INPUT] = m * k;
	work[WORK_OUTPUT] = m * n;
	work[WORK_DEPTH] = k;
}

static double
gemm_time(const double *p, const double *work)
{
	double compute = p[PER_PRODUCT] * work[WORK_PRODUCTS];
	double memory = p[PER_WEIGHT] * work[WORK_WEIGHT] + p[PER_INPUT] * work[WORK_INPUT] +
					p[PER_OUTPUT] * work[WORK_OUTPUT];
	double serial = p[PER_DEPTH] * work[WORK_DEPTH];

	return p[LAUNCH] + sqrt(compute * compute + memory * memory + serial * serial) +
		   p[PER_INPUT_PASS] * work[WORK_INPUT] + p[PER_OUTPUT_PASS] * work[WORK_OUTPUT];
}

static void
gemm_traits(const double *shape, double *traits)
{
	traits[0] = 0.5 * log(shape[0]);
	traits[1] = 0.5 * log(shape[1]);
}

const CostModel gemm_cost_model = {
	.nsizes = 3,
	.size_names = {"m", "n", "k"},
	.gridded = true,
	.token_scale = gemm_token_scale,
	.work = gemm_work,
	.time = gemm_time,
	.nparameters = NPARAMETERS,
	.parameters =
		{
			[LAUNCH] = {4e-3, 1e4},
			[PER_PRODUCT] = {5e-12, 1e4},
			[PER_WEIGHT] = {8e-10, 1e4},
			[PER_INPUT] = {5e-10, 1e4},
			[PER_OUTPUT] = {5e-10, 1e4},
			[PER_DEPTH] = {1e-6, 1e4},
			[PER_INPUT_PASS] = {3e-10, 1e4},
			[PER_OUTPUT_PASS] = {3e-10, 1e4},
		},
	.traits = gemm_traits,
	.ntraits = 2,
};
