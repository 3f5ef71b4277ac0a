/*
 * overlap.h
 *		Compares a file's rows with each other and with stored rows, point by point.
 */
#ifndef LOAD_OVERLAP_H
#define LOAD_OVERLAP_H

#include "load/vocabulary.h"

/* With its kernel: two kernels at one point are kept apart, and so do not disagree. */
typedef struct LoadPoint
{
	NameId names[MAX_NAMES];
	int32 sizes[MAX_SIZES]; /* unused names and sizes are zero */
} LoadPoint;

/* A row of the file whose point is stored, but not with this latency. */
typedef struct Conflict
{
	int64 line;
	double latency;
	double stored_latency;
} Conflict;

typedef struct Overlap
{
	int64 repeats;		/* rows with the point of another row of the file */
	int64 stored_count; /* rows that are stored already */
	bool *is_stored;	/* by row, from 0; NULL if none is */
	int64 conflict_count;
	Conflict first_conflict;
} Overlap;

typedef struct Comparison Comparison;

extern Comparison *comparison_begin(void);
extern void comparison_add_row(Comparison *comparison, const LoadPoint *point, const Row *row);
extern void comparison_add_stored(Comparison *comparison, const LoadPoint *point, double latency);
extern Overlap comparison_finish(Comparison *comparison);

#endif
