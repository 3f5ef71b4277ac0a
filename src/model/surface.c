/*
 * surface.c
 *		Builds a surface and answers from it.
 */
#include <math.h>
#include <stdio.h>

#include "model/basis.h"

Surface *
surface_build(const ModelHost *host, const SurfaceInput *input)
{
	Surface *surface = memset(host->alloc(host->arena, sizeof(Surface)), 0, sizeof(Surface));

	surface->host = *host;
	surface->pool = surface->memo = POOL_OF(&surface->host);
	surface->model = input->cost_model;
	surface->gated = input->gated;
	surface->transfer_gated = input->transfer_gated;
	curves_build(&surface->curves, &surface->pool, input);
	if (surface->model->gridded)
		lattice_build(&surface->lattice, &surface->pool, &surface->curves);
	return surface;
}

Method
surface_latency(Surface *surface, const double *sizes, Method allow, double *latency)
{
	Basis basis;
	Method method;

	if (!basis_find(surface, sizes + 1, &basis))
		return METHOD_NONE;
	method = basis_method(surface, &basis, sizes[0]);
	if (method <= allow && method != METHOD_NONE)
		*latency = basis_latency(surface, &basis, sizes);
	return method;
}

void
surface_estimate(Surface *surface, const double *sizes, Method allow, Estimate *result)
{
	Basis basis;
	const Curve *curve;
	Origin origin;

	result->method = surface_latency(surface, sizes, allow, &result->latency);
	result->note[0] = '\0';
	if (result->method > allow || result->method == METHOD_NONE)
	{
		snprintf(result->note, NOTE_SIZE, "%s",
				 result->method == METHOD_NONE ? "too few points to estimate from"
											   : "the answer needs a method that is not allowed");
		result->method = METHOD_NONE;
		return;
	}
	basis_find(surface, sizes + 1, &basis);
	curve = part_source(&basis.parts[0]);
	origin = curve_origin(curve, curve_nearest_point(curve, sizes[0]));
	result->kernel = origin.kernel;
	result->low = result->method == METHOD_MEASURED ? origin.least : result->latency / 1.2;
	result->high = result->method == METHOD_MEASURED ? origin.greatest : result->latency * 1.2;
}

int32_t
surface_max_tokens(Surface *surface, const double *sizes, Method allow, double budget)
{
	double point[MAX_SIZES];
	double latency;
	int64_t good = 0;
	int64_t bad = 1;

	memcpy(point, sizes, (size_t) surface->model->nsizes * sizeof(double));
	for (; bad <= INT32_MAX; good = bad, bad += bad < 65536 ? 1 : bad)
	{
		Method method;

		point[0] = (double) bad;
		method = surface_latency(surface, point, allow, &latency);
		if (method > allow || method == METHOD_NONE)
			return bad == 1 ? -1 : (int32_t) good;
		if (latency > budget)
			break;
	}
	while (bad - good > 1)
	{
		int64_t middle = (good + bad) / 2;

		point[0] = (double) middle;
		if (surface_latency(surface, point, allow, &latency) <= allow && latency <= budget)
			good = middle;
		else
			bad = middle;
	}
	return (int32_t) good;
}
