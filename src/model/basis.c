/*
 * basis.c
 *		The general way to an answer: a shape's own curve, else the corners of its cell, else a
 *		transfer.  Off the lattice, the cost model carries the answer on from the edge.
 */
#include "model/basis.h"

#include <math.h>

static bool
add_part(Surface *surface, Basis *basis, Curve *curve, const double *shape, double weight)
{
	if (curve == NULL && !surface_can_fit(surface))
		return false;
	basis->parts[basis->count++] =
		(Part){curve, curve == NULL ? profile_of_shape(surface, shape) : NULL, weight};
	return true;
}

bool
basis_find(Surface *surface, const double *shape, Basis *basis)
{
	const Lattice *lattice = &surface->lattice;
	const Cell *cell = &basis->cell;

	profiles_trim(surface);
	basis->count = 0;
	basis->outside = false;
	if (lattice->nodes == NULL)
		return add_part(surface, basis, shape_map_find(&surface->curves.by_shape, shape), shape, 1);

	basis->outside = !lattice_covers(lattice, shape);
	for (int i = 0; i < LATTICE_AXES; i++)
		basis->edge[i] = axis_clamp(lattice->axes[i], shape[i]);
	lattice_cell(lattice, basis->edge, &basis->cell);
	for (int i = 0; i < CELL_CORNERS; i++)
	{
		double weight = cell_weight(cell, i);
		double corner[MAX_SHAPE] = {
			lattice->axes[0]->knots[i & 2 ? cell->upper[0] : cell->lower[0]].value,
			lattice->axes[1]->knots[i & 1 ? cell->upper[1] : cell->lower[1]].value};

		if (weight > 0 && !add_part(surface, basis, cell->corners[i], corner, weight))
			return false;
	}
	return !basis->outside || surface_can_fit(surface);
}

static bool
part_surrounds(const Part *part, double tokens)
{
	if (part->curve != NULL)
		return axis_covers(part->curve->tokens, tokens);
	return tokens >= part->unmeasured->surrounded_from && tokens <= part->unmeasured->surrounded_to;
}

Method
basis_method(const Surface *surface, const Basis *basis, double tokens)
{
	const Curve *own = basis->count == 1 ? basis->parts[0].curve : NULL;
	bool surrounded = !basis->outside;

	if (own == NULL && !surface->model->gridded)
		return METHOD_TRANSFERRED;
	for (int i = 0; i < basis->count; i++)
		surrounded &= part_surrounds(&basis->parts[i], tokens);
	if (!surrounded)
		return surface_can_fit(surface) ? METHOD_EXTRAPOLATED : METHOD_NONE;
	if (own != NULL && own->tokens->knots[axis_locate(own->tokens, tokens)].value == tokens)
		return METHOD_MEASURED;
	return METHOD_INTERPOLATED;
}

static double
part_latency(Surface *surface, const Part *part, double tokens)
{
	Curve *curve = part->curve;
	int knot;
	double fraction;

	if (curve == NULL)
		return profile_latency(surface, part->unmeasured->profile, tokens);
	if (!axis_covers(curve->tokens, tokens))
		return profile_latency(surface, profile_of_curve(surface, curve), tokens);
	knot = axis_locate(curve->tokens, tokens);
	fraction = axis_fraction(curve->tokens, knot, token_position(surface, tokens));
	return mix(curve->latency[knot], curve->latency[knot + (fraction > 0)], fraction);
}

double
basis_latency(Surface *surface, const Basis *basis, const double *sizes)
{
	double latency = 0;
	double last = 0;

	for (const Part *part = basis->parts; part < basis->parts + basis->count; part++)
	{
		latency += part->weight * part_latency(surface, part, sizes[0]);
		last = fmax(last, part_source(part)->tokens->last);
	}
	if (basis->outside)
	{
		const Fit *fit = surface_fit(surface);
		double tokens = fmin(sizes[0], last);

		latency *=
			fit_time(fit, tokens, sizes + 1, true) / fit_time(fit, tokens, basis->edge, true);
	}
	return finite_positive(latency);
}
