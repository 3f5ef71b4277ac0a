/*
 * neighbours.h
 *		The measured curves that are most like a shape, and the weight that each deserves.
 */
#ifndef MODEL_NEIGHBOURS_H
#define MODEL_NEIGHBOURS_H

#include "model/curves.h"

#define MAX_NEIGHBOURS 16

/* A curve's place among the others. */
typedef struct Site
{
	double traits[MAX_TRAITS];
	Curve *curve;
	bool spanning; /* it covers the token counts that most real curves do */
} Site;

typedef struct Atlas
{
	const CostModel *model;
	Site *sites;
	size_t count;
	size_t nreal;
	double most_tokens;
} Atlas;

typedef struct Neighbours
{
	int count;
	const Site *sites[MAX_NEIGHBOURS]; /* the nearest first */
	double weights[MAX_NEIGHBOURS];	   /* they sum to one, and some may be negative */
	double variance;				   /* of the blend: zero at a measured shape */
} Neighbours;

extern void atlas_build(Atlas *atlas, Pool *pool, const CostModel *model, const Curves *curves);

/* To the nearest real curve, or the nearest of any kind if none is real. */
extern double atlas_distance(const Atlas *atlas, const double *shape);

extern void neighbours_find(const Atlas *atlas, const double *shape, bool only_spanning,
							Neighbours *neighbours);

#endif
