/*
 * shape_map.h
 *		A hash table from a shape to the struct that begins with it.
 */
#ifndef MODEL_SHAPE_MAP_H
#define MODEL_SHAPE_MAP_H

#include "model/axis.h"
#include "model/sampling.h"
#include "model/surface.h"

/* A shape is every size but tokens. */
#define MAX_SHAPE (MAX_SIZES - 1)

typedef struct ShapeMap
{
	double **slots;
	size_t mask;
	size_t count;
	int shift;
	int width; /* sizes in a shape */
} ShapeMap;

extern void shape_map_init(ShapeMap *map, Pool *pool, int width);
extern void shape_map_add(ShapeMap *map, Pool *pool, double *entry);

static inline size_t
shape_map_slot(const ShapeMap *map, const double *shape)
{
	uint64_t hash = 0;

	/* The high half of a double holds nearly all that tells sizes apart. */
	for (int i = 0; i < map->width; i++)
		hash = (hash + (bits_of(shape[i]) >> 32 | bits_of(shape[i]) << 32)) *
			   GOLDEN_MULTIPLIER;
	return (size_t) (hash >> map->shift);
}

static inline bool
shapes_equal(const double *a, const double *b, int width)
{
	uint64_t difference = 0;

	for (int i = 0; i < width; i++)
		difference |= bits_of(a[i]) ^ bits_of(b[i]);
	return difference == 0;
}

static inline void *
shape_map_find(const ShapeMap *map, const double *shape)
{
	size_t slot = shape_map_slot(map, shape);

	while (map->slots[slot] != NULL && !shapes_equal(map->slots[slot], shape, map->width))
		slot = (slot + 1) & map->mask;
	return map->slots[slot];
}

#endif
