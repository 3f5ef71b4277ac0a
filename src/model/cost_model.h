/*
 * cost_model.h
 *		All that the estimator knows about one operation: its sizes, the form of its running time,
 *		and what makes two shapes alike.  A new operation needs one of these and nothing else.
 */
#ifndef MODEL_COST_MODEL_H
#define MODEL_COST_MODEL_H

#include "model/axis.h"
#include "model/surface.h"

#define MAX_PARAMETERS 16
#define MAX_WORK 10
#define MAX_TRAITS 8

/* A positive number that the fit finds. */
typedef struct Parameter
{
	double typical; /* where the fit starts, and stays if the rows say nothing */
	double range;	/* the factor by which it may differ from that */
} Parameter;

struct CostModel
{
	int nsizes;
	const char *size_names[MAX_SIZES];

	/* The shape is two sizes that are measured on a grid, not a list of models. */
	bool gridded;
	AxisScale token_scale;

	/* What a call has to do, and how long that takes.  The time is positive for any sizes. */
	void (*work)(double tokens, const double *shape, bool gated, double *work);
	double (*time)(const double *parameters, const double *work);
	int nparameters;
	Parameter parameters[MAX_PARAMETERS];

	/* Coordinates in which shapes that lie close depart from the model alike. */
	void (*traits)(const double *shape, double *traits);
	int ntraits;
};

#endif
