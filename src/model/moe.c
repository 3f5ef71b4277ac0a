/*
 * moe.c
 *		The cost model of the routed experts of one layer, as timed on the busiest GPU.
 */
#include <math.h>

#include "model/cost_model.h"

enum
{
	HIDDEN,
	INTER,
	TOPK,
	EXPERTS,
	TP,
	EP
};

enum
{
	WORK_TOKENS,
	WORK_HIDDEN,
	WORK_WIDTH,
	WORK_MATRICES,
	WORK_TOPK,
	WORK_EXPERTS,
	WORK_LOG_EP
};

enum
{
	LAUNCH,
	PER_WEIGHT,
	PER_PRODUCT,
	SKEW,
	PER_TOKEN,
	PER_CHOICE,
	PER_ROW,
	SPREAD,
	NPARAMETERS
};

static void
moe_work(double tokens, const double *shape, bool gated, double *work)
{
	work[WORK_TOKENS] = tokens;
	work[WORK_HIDDEN] = shape[HIDDEN];
	work[WORK_WIDTH] = shape[INTER] / shape[TP];
	work[WORK_MATRICES] = gated ? 3 : 2;
	work[WORK_TOPK] = shape[TOPK];
	work[WORK_EXPERTS] = fmax(shape[EXPERTS] / shape[EP], 1);
	work[WORK_LOG_EP] = log(shape[EP]);
}

static double
moe_time(const double *p, const double *work)
{
	double choices = work[WORK_TOKENS] * work[WORK_TOPK];
	double rows = choices * exp(-work[WORK_LOG_EP] / (1 + p[SKEW]));
	double reach = rows * p[SPREAD];
	double touched = reach * work[WORK_EXPERTS] / hypot(reach, work[WORK_EXPERTS]);
	double weights = work[WORK_MATRICES] * work[WORK_HIDDEN] * work[WORK_WIDTH];
	double memory = p[PER_WEIGHT] * weights * sqrt(1 + touched * touched);
	double compute = p[PER_PRODUCT] * weights * rows;

	return p[LAUNCH] + sqrt(memory * memory + compute * compute) +
		   work[WORK_HIDDEN] *
			   (p[PER_TOKEN] * work[WORK_TOKENS] + p[PER_CHOICE] * choices + p[PER_ROW] * rows);
}

static void
moe_traits(const double *shape, double *traits)
{
	traits[0] = 0.3 * log(shape[HIDDEN]);
	traits[1] = 0.3 * (log(shape[INTER]) - log(shape[TP]));
	traits[2] = 0.3 * log(shape[TOPK]);
	traits[3] = 0.3 * log(shape[EXPERTS] / shape[EP]);
	traits[4] = 0.3 * log(shape[EP]);
	traits[5] = 0.3 * log(shape[EXPERTS]);
	traits[6] = 0.03 * log(shape[TP]);
}

const CostModel moe_cost_model = {
	.nsizes = 7,
	.size_names = {"num_tokens", "hidden_size", "inter_size", "topk", "num_experts", "moe_tp_size",
				   "moe_ep_size"},
	.work = moe_work,
	.time = moe_time,
	.nparameters = NPARAMETERS,
	.parameters =
		{
			[LAUNCH] = {2e-2, 1e4},
			[PER_WEIGHT] = {6e-10, 1e4},
			[PER_PRODUCT] = {5e-12, 1e4},
			[SKEW] = {0.2, 1e2},
			[PER_TOKEN] = {1e-9, 1e4},
			[PER_CHOICE] = {5e-10, 1e4},
			[PER_ROW] = {1e-9, 1e4},
			[SPREAD] = {0.7, 10},
		},
	.traits = moe_traits,
	.ntraits = 7,
};
