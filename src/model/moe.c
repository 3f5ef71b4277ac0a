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

#define X_CACHE 1.0
#define X_SERIAL 1.0
#define X_PAD 1.0
#define X_OVER 1.0
#define X_ACT 1.0
#define X_ROUTE 1.0
#define X_WPAD 64.0
#define X_SK1 0.5
#define X_SK2 1.0
#define X_SK3 1.0
#define X_SK4 0.5
#define X_CAP 1.0
#define X_T0 1.0
#define X_T1 1.0
#define X_EP 1.0
#define T_H 0.3
#define T_W 0.3
#define T_K 0.3
#define T_L 0.3
#define T_EP 0.3
#define T_E 0.3
#define T_TP 0.03
#define T_I 0.03
#define T_EP1 0.03
#define T_SZ 0.03
#define T_AL 0.03
enum
{
	WORK_TOKENS,
	WORK_HIDDEN,
	WORK_WIDTH,
	WORK_WEIGHTS,
	WORK_CHOICES,
	WORK_EXPERTS,
	WORK_FAIR,
	WORK_SKEW,
	WORK_SKEW2,
	WORK_CAP,
	WORK_EP,
};

enum
{
	LAUNCH,
	PER_WEIGHT,
	PER_PRODUCT,
	SKEW,
	SKEW2,
	PER_TOKEN,
	PER_CHOICE,
	PER_ROW,
	SPREAD,
	CACHE,
	SERIAL,
	PAD,
	OVER,
	ACT,
	ROUTE,
	EPL,
	NPARAMETERS
};

static void
moe_work(double tokens, const double *shape, bool gated, double *work)
{
	double local = fmax(shape[EXPERTS] / shape[EP], 1);
	double width = shape[INTER] / shape[TP];
	work[WORK_TOKENS] = tokens;
	work[WORK_HIDDEN] = shape[HIDDEN];
	work[WORK_WIDTH] = width;
	if (X_WPAD > 0) width = sqrt(width*width + X_WPAD*X_WPAD);
	work[WORK_WEIGHTS] = (gated ? 3 : 2) * shape[HIDDEN] * width;
	work[WORK_CHOICES] = tokens * shape[TOPK];
	work[WORK_EXPERTS] = local;
	work[WORK_FAIR] = tokens * shape[TOPK] / shape[EP];
	work[WORK_SKEW] = tokens * (1 - 1 / shape[EP]) * pow(shape[TOPK], X_SK1) * pow(shape[EP], -X_SK4);
	work[WORK_SKEW2] = X_SK2 * tokens * (1 - 1 / shape[EP]);
	work[WORK_CAP] = X_CAP * tokens * fmin(shape[TOPK], local);
	work[WORK_EP] = shape[EP] > 1;
}

static double
moe_time(const double *p, const double *work)
{
	double rows = work[WORK_FAIR] + p[SKEW] * work[WORK_SKEW] + p[SKEW2] * work[WORK_SKEW2];
	double reach, touched, bytes, memory, compute, c, serial;
	rows = rows < work[WORK_CAP] ? rows : work[WORK_CAP];
	reach = X_T0 + (X_T1 * work[WORK_FAIR] + (1-X_T1)*rows) * p[SPREAD];
	touched = reach * work[WORK_EXPERTS] / sqrt(reach * reach + work[WORK_EXPERTS] * work[WORK_EXPERTS] - 1);
	bytes = work[WORK_WEIGHTS] * touched;
	c = X_CACHE * p[CACHE] / (bytes + 1); c *= c; c *= c;
	memory = p[PER_WEIGHT] * bytes * (0.2 + 0.8 / (1 + c));
	compute = p[PER_PRODUCT] * work[WORK_WEIGHTS] * (rows + X_PAD * p[PAD] * touched);
	serial = X_SERIAL * p[SERIAL] * (work[WORK_HIDDEN] + work[WORK_WIDTH]);

	return p[LAUNCH] + X_EP * p[EPL] * work[WORK_EP] + sqrt(memory * memory + compute * compute + serial * serial + X_OVER * p[OVER] * memory * compute) +
		   work[WORK_HIDDEN] *
			   (p[PER_TOKEN] * work[WORK_TOKENS] + p[PER_CHOICE] * work[WORK_CHOICES] + p[PER_ROW] * rows) + X_ACT * p[ACT] * work[WORK_CHOICES] * work[WORK_WIDTH] + X_ROUTE * p[ROUTE] * work[WORK_CHOICES];
}

#define BEND_STEEP 0.5
#define BEND_WIDE 0.3
#define BEND_FEW 1.8
#define FEW_TOKENS 160.0
/*
 * With few tokens, latency rises early in a gap, since new experts get ever rarer.  A rise that
 * outruns the tokens tends to come late, when the weights leave the cache or the tile grows.
 */
static double
moe_bend(const Knot *tokens, const double *latency)
{
	double width = (tokens[1].value - tokens[0].value) / (tokens[1].value + tokens[0].value);
	double rise = (latency[1] - latency[0]) / (latency[1] + latency[0]);
	double many = tokens[1].value * tokens[1].value * (1 / (FEW_TOKENS * FEW_TOKENS));

	return lesser(width * (BEND_WIDE + BEND_FEW / (1 + many * many)) - BEND_STEEP * rise, 1);
}

static void
moe_traits(const double *shape, double *traits)
{
	traits[0] = T_H * log(shape[HIDDEN]);
	traits[1] = T_W * (log(shape[INTER]) - log(shape[TP]));
	traits[2] = T_K * log(shape[TOPK]);
	traits[3] = T_L * log(shape[EXPERTS] / shape[EP]);
	traits[4] = T_EP * log(shape[EP]);
	traits[5] = T_E * log(shape[EXPERTS]);
	traits[6] = T_TP * log(shape[TP]);
	traits[7] = T_I * log(shape[INTER]);
	traits[8] = T_EP1 * (shape[EP] > 1);
	traits[9] = T_SZ * log(shape[HIDDEN] * shape[INTER] / shape[TP] * shape[EXPERTS] / shape[EP]);
}

const CostModel moe_cost_model = {
	.nsizes = 7,
	.size_names = {"num_tokens", "hidden_size", "inter_size", "topk", "num_experts", "moe_tp_size",
				   "moe_ep_size"},
	.bend = moe_bend,
.work = moe_work,
	.time = moe_time,
	.nparameters = NPARAMETERS,
	.parameters =
		{
			[LAUNCH] = {2e-2, 1e4},
			[PER_WEIGHT] = {6e-10, 1e4},
			[PER_PRODUCT] = {5e-12, 1e4},
			[SKEW] = {0.2, 1e3},[SKEW2] = {0.1, 1e3},[CACHE]={1e7,30},[SERIAL]={1e-6,1e4},[PAD]={16,30},[OVER]={0.3,10},[ACT]={5e-10,1e4},[ROUTE]={3e-7,1e4},[EPL]={1e-3,1e4},
			[PER_TOKEN] = {1e-9, 1e4},
			[PER_CHOICE] = {5e-10, 1e4},
			[PER_ROW] = {1e-9, 1e4},
			[SPREAD] = {0.7, 10},
		},
	.traits = moe_traits,
	.ntraits = 10,
.counts_in = {{1,1,0,1},{1,0,0,1},{1,1,1,0},{1,0,1,0},{1,0,1,0},{1,1,0,0},{1,0,0,0},{1,1,0,0},{1,0,1,0},{1,0,0,1}},
.nlikenesses = 4,
.likenesses = {{1,1},{.3,.3},{.3,.3},{.3,.3}},
};
