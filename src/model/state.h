/*
 * state.h
 *		What a surface holds, for the files that work on it.  Only the curves and the lattice are
 *		built at once; the rest waits for an answer that needs it.
 */
#ifndef MODEL_STATE_H
#define MODEL_STATE_H

#include <float.h>

#include "model/fit.h"
#include "model/lattice.h"
#include "model/neighbours.h"

struct Surface
{
	const CostModel *model;
	Lattice lattice;
	Curves curves;
	const bool *gated;
	bool transfer_gated;

	Fit fit;	 /* its model is NULL until it is made */
	Atlas atlas; /* the same */
	struct Calibration *calibration;

	/* Profiles, which are dropped when they take too much room, and come out the same again. */
	Pool memo;
	ShapeMap unmeasured;

	Pool pool; /* all else */
	ModelHost host;
};

static inline bool
surface_can_fit(const Surface *surface)
{
	return surface->curves.npoints >= LEAST_POINTS_TO_FIT;
}

static inline const Fit *
surface_fit(Surface *surface)
{
	if (surface->fit.model == NULL)
		fit_curves(&surface->fit, &surface->host, surface->model, &surface->curves);
	return &surface->fit;
}

static inline const Atlas *
surface_atlas(Surface *surface)
{
	if (surface->atlas.model == NULL)
		atlas_build(&surface->atlas, &surface->pool, surface->model, &surface->curves);
	return &surface->atlas;
}

static inline double
token_position(const Surface *surface, double tokens)
{
	return surface->model->token_scale != NULL ? surface->model->token_scale(tokens) : tokens;
}

/* Stored latencies may lie at either end of what a double holds, and estimates may not pass it. */
static inline double
finite_positive(double latency)
{
	return latency > DBL_MAX ? DBL_MAX : latency > 0 ? latency : DBL_MIN * DBL_EPSILON;
}

static inline double
mix(double from, double to, double fraction)
{
	return (1 - fraction) * from + fraction * to;
}

#endif
