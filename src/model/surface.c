/*
 * surface.c
 *		Builds a surface and answers from it.  Interpolation, which most calls need, has short cuts
 *		that neither allocate nor take a logarithm; all else goes through a basis.
 */
#include "model/calibration.h"
#include "model/note.h"
#include "model/smoothing.h"

Surface *
surface_build(const ModelHost *host, const SurfaceInput *input)
{
	Surface *surface = memset(host->alloc(host->arena, sizeof(Surface)), 0, sizeof(Surface));

	surface->host = *host;
	surface->pool = surface->memo = POOL_OF(&surface->host);
	surface->model = input->cost_model;
	surface->gated = input->gated;
	surface->nkernels = input->nkernels;
	surface->transfer_gated = input->transfer_gated;
	curves_build(&surface->curves, &surface->pool, input);
	if (surface->model->gridded)
		lattice_build(&surface->lattice, &surface->pool, &surface->curves);
	return surface;
}

/* The short cut inside a whole cell of the lattice, whose corners have the same token counts. */
static inline Method
answer_on_lattice(Surface *surface, const double *sizes, double *latency)
{
	const Axis *tokens;
	Smoothed both;
	Cell cell;
	int knot;
	double fraction;
	double away;

	if (!lattice_covers(&surface->lattice, sizes + 1))
		return METHOD_NONE;
	lattice_cell(&surface->lattice, sizes + 1, &cell);
	tokens = cell_shared_tokens(&cell);
	if (tokens == NULL || !axis_covers(tokens, sizes[0]) || !cell.corners[0]->real)
		return METHOD_NONE;

	knot = axis_locate(tokens, sizes[0]);
	fraction = axis_fraction(tokens, knot, token_position(surface, sizes[0]));
	away = remoteness(cell.fraction[0]) + remoteness(cell.fraction[1]) + remoteness(fraction);
	if (away == 0 && cell.corners[0] == cell.corners[3] && sizes[0] == tokens->knots[knot].value)
	{
		*latency = cell.corners[0]->latency[knot];
		return METHOD_MEASURED;
	}
	both = smoothed_mix(
		smoothed_mix(smoothed_at(surface, cell.corners[0], knot, fraction),
					 smoothed_at(surface, cell.corners[1], knot, fraction), cell.fraction[1]),
		smoothed_mix(smoothed_at(surface, cell.corners[2], knot, fraction),
					 smoothed_at(surface, cell.corners[3], knot, fraction), cell.fraction[1]),
		cell.fraction[0]);
	*latency = finite_positive(smoothed_latency(both, away));
	return METHOD_INTERPOLATED;
}

/* The short cut along a shape's own curve, where there is no lattice. */
static inline Method
answer_on_curve(Surface *surface, const double *sizes, double *latency)
{
	const Curve *curve = shape_map_find(&surface->curves.by_shape, sizes + 1);
	int knot;

	if (curve == NULL || !axis_covers(curve->tokens, sizes[0]) || !curve->real)
		return METHOD_NONE;
	knot = axis_locate(curve->tokens, sizes[0]);
	if (sizes[0] == curve->tokens->knots[knot].value)
	{
		*latency = curve->latency[knot];
		return METHOD_MEASURED;
	}
	*latency =
		finite_positive(latency_in_gap(surface, curve->tokens, curve->latency, knot, sizes[0]));
	return METHOD_INTERPOLATED;
}

/* METHOD_NONE here means only that there is no short cut. */
static Method
answer_by_short_cut(Surface *surface, const double *sizes, double *latency)
{
	if (surface->lattice.nodes != NULL)
		return answer_on_lattice(surface, sizes, latency);
	return answer_on_curve(surface, sizes, latency);
}

bool
surface_interpolate(Surface *surface, const double *sizes, double *latency)
{
	return answer_by_short_cut(surface, sizes, latency) != METHOD_NONE;
}

Method
surface_latency(Surface *surface, const double *sizes, Method allow, double *latency)
{
	double found;
	Method method = answer_by_short_cut(surface, sizes, &found);

	if (method == METHOD_NONE)
		return basis_answer(surface, sizes, allow, latency);
	if (method <= allow)
		*latency = found;
	return method;
}

/* Of the measurement that weighs most in the answer. */
static Origin
chief_origin(const Basis *basis, double tokens)
{
	const Part *heaviest = &basis->parts[0];

	for (int i = 1; i < basis->count; i++)
		if (basis->parts[i].weight > heaviest->weight)
			heaviest = &basis->parts[i];
	return curve_origin(part_source(heaviest), curve_nearest_point(part_source(heaviest), tokens));
}

void
surface_estimate(Surface *surface, const double *sizes, Method allow, Estimate *result)
{
	Method method = surface_latency(surface, sizes, allow, &result->latency);
	Basis basis;
	Origin origin;
	double factor;

	result->method = method <= allow ? method : METHOD_NONE;
	if (method == METHOD_NONE)
	{
		note_too_thin(result->note, surface);
		return;
	}
	basis_find(surface, sizes + 1, &basis);
	if (method > allow)
	{
		note_not_allowed(result->note, surface, &basis, sizes, method);
		return;
	}
	note_answer(result->note, surface, &basis, sizes, method);
	origin = chief_origin(&basis, sizes[0]);
	result->kernel = origin.kernel;
	if (method == METHOD_MEASURED)
	{
		result->low = origin.least;
		result->high = origin.greatest;
		return;
	}
	factor = exp(calibrated_error(surface, &basis, sizes));
	result->low = finite_positive(result->latency / factor);
	result->high = finite_positive(result->latency * factor);
}
