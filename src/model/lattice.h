/*
 * lattice.h
 *		The grid that the shapes of a gridded operation lie on, and the cell around any shape.
 */
#ifndef MODEL_LATTICE_H
#define MODEL_LATTICE_H

#include "model/curves.h"

#define LATTICE_AXES 2
#define CELL_CORNERS 4

typedef struct Lattice
{
	const Axis *axes[LATTICE_AXES];
	Curve **nodes; /* NULL at a hole, and NULL itself if there is no grid */
} Lattice;

/*
 * Corner c is on the upper side of the first axis if c & 2, and of the second if c & 1.  Where the
 * shape is on a grid line, both sides are that line.
 */
typedef struct Cell
{
	int lower[LATTICE_AXES];
	int upper[LATTICE_AXES];
	double fraction[LATTICE_AXES];
	Curve *corners[CELL_CORNERS];
} Cell;

extern void lattice_build(Lattice *lattice, Pool *pool, const Curves *curves);

static inline Curve *
lattice_node(const Lattice *lattice, int first, int second)
{
	return lattice->nodes[(size_t) first * (size_t) lattice->axes[1]->count + (size_t) second];
}

static inline bool
lattice_covers(const Lattice *lattice, const double *shape)
{
	return axis_covers(lattice->axes[0], shape[0]) && axis_covers(lattice->axes[1], shape[1]);
}

static inline void
cell_place(Cell *cell, const Axis *axis, int side, double size)
{
	int knot = axis_locate(axis, size);

	cell->lower[side] = knot;
	cell->upper[side] = knot + (size > axis->knots[knot].value);
	cell->fraction[side] = axis_fraction(axis, knot, size);
}

/* The lattice must cover the shape. */
static inline void
lattice_cell(const Lattice *lattice, const double *shape, Cell *cell)
{
	cell_place(cell, lattice->axes[0], 0, shape[0]);
	cell_place(cell, lattice->axes[1], 1, shape[1]);
	cell->corners[0] = lattice_node(lattice, cell->lower[0], cell->lower[1]);
	cell->corners[1] = lattice_node(lattice, cell->lower[0], cell->upper[1]);
	cell->corners[2] = lattice_node(lattice, cell->upper[0], cell->lower[1]);
	cell->corners[3] = lattice_node(lattice, cell->upper[0], cell->upper[1]);
}

/* The token counts of a cell whose corners were all measured at the same ones, or else NULL. */
static inline const Axis *
cell_shared_tokens(const Cell *cell)
{
	Curve *const *corners = cell->corners;

	if (corners[0] == NULL || corners[1] == NULL || corners[2] == NULL || corners[3] == NULL ||
		corners[0]->tokens != corners[1]->tokens || corners[0]->tokens != corners[2]->tokens ||
		corners[0]->tokens != corners[3]->tokens)
		return NULL;
	return corners[0]->tokens;
}

static inline double
cell_weight(const Cell *cell, int corner)
{
	return (corner & 2 ? cell->fraction[0] : 1 - cell->fraction[0]) *
		   (corner & 1 ? cell->fraction[1] : 1 - cell->fraction[1]);
}

#endif
