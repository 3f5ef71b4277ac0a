/*
 * support.c
 *		How well a surface can answer for a shape, which is what chooses between versions.
 */
#include <math.h>

#include "model/neighbours.h"
#include "model/profile.h"

/*
 * Below full support there are three bands, from the best: real curves to estimate from, only
 * stray points to estimate from, and a point or two that answer for themselves.
 */
#define BAND 0.25

/* Steps of distance, coarse so that versions with much the same shapes tie and the newest wins. */
#define DISTANCE_STEP 0.25

static bool
cell_is_real(const Cell *cell)
{
	for (int i = 0; i < CELL_CORNERS; i++)
		if (cell->corners[i] == NULL || !cell->corners[i]->real)
			return false;
	return true;
}

/* Whether there is a real curve in each quadrant around the shape: a grid with holes. */
static bool
real_curves_surround(const Curves *curves, const double *shape)
{
	unsigned seen = 0;

	for (size_t i = 0; i < curves->count; i++)
	{
		const double *other = curves->sorted[i]->shape;
		unsigned first = (other[0] <= shape[0] ? 0x3 : 0) | (other[0] >= shape[0] ? 0xC : 0);
		unsigned second = (other[1] <= shape[1] ? 0x5 : 0) | (other[1] >= shape[1] ? 0xA : 0);

		if (curves->sorted[i]->real)
			seen |= first & second;
	}
	return seen == 0xF;
}

static double
support_at_distance(const Atlas *atlas, double distance)
{
	size_t sources = atlas->nreal > 0 ? atlas->nreal : atlas->count;
	double plenty = fmin((double) sources / MAX_NEIGHBOURS, 1);

	return BAND * ((atlas->nreal > 0 ? 2 : 1) + plenty / (1 + floor(distance / DISTANCE_STEP)));
}

/* Off the lattice, the distance that counts is the one to its edge. */
static double
distance_to_edge(const CostModel *model, const double *shape, const double *edge)
{
	double traits[MAX_TRAITS] = {0};
	double edge_traits[MAX_TRAITS] = {0};

	model->traits(shape, traits);
	model->traits(edge, edge_traits);
	return fabs(traits[0] - edge_traits[0]) + fabs(traits[1] - edge_traits[1]);
}

static double
support_from_afar(Surface *surface, const double *shape)
{
	const Atlas *atlas = surface_atlas(surface);
	Unmeasured *entry;

	profiles_trim(surface);
	entry = unmeasured_shape(surface, shape);
	if (entry->support == 0)
		entry->support = surface->model->gridded && real_curves_surround(&surface->curves, shape)
							 ? SUPPORT_FULL
							 : support_at_distance(atlas, atlas_distance(atlas, shape));
	return entry->support;
}

double
surface_support(Surface *surface, const double *sizes)
{
	const Lattice *lattice = &surface->lattice;
	const double *shape = sizes + 1;
	bool has_points;

	if (lattice->nodes != NULL)
	{
		double edge[LATTICE_AXES] = {axis_clamp(lattice->axes[0], shape[0]),
									 axis_clamp(lattice->axes[1], shape[1])};
		bool inside = edge[0] == shape[0] && edge[1] == shape[1];
		Cell cell;

		lattice_cell(lattice, edge, &cell);
		if (cell_is_real(&cell))
			return inside ? SUPPORT_FULL
						  : support_at_distance(surface_atlas(surface),
												distance_to_edge(surface->model, shape, edge));
		has_points =
			inside && cell.corners[0] && cell.corners[1] && cell.corners[2] && cell.corners[3];
	}
	else
	{
		const Curve *curve = shape_map_find(&surface->curves.by_shape, shape);

		if (curve != NULL && curve->real)
			return SUPPORT_FULL;
		has_points = curve != NULL;
	}
	if (!surface_can_fit(surface))
		return has_points ? BAND : 0;
	return support_from_afar(surface, shape);
}
