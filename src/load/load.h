/*
 * load.h
 *		Loads one file after another, each with a row in the calling function's result.
 */
#ifndef LOAD_LOAD_H
#define LOAD_LOAD_H

#include "nodes/execnodes.h"

#include "load/input.h"
#include "load/tables.h"

typedef enum OnOverlap
{
	OVERLAP_ERROR,
	OVERLAP_REPLACE,
	OVERLAP_APPEND
} OnOverlap;

/* One call of a loading function. */
typedef struct Load
{
	Oid schema;
	OnOverlap on_overlap;
	ReturnSetInfo *result;
	MemoryContext context;
	List *runs[LOAD_TABLE_COUNT]; /* the labels of those loaded so far, which are not replaced */
} Load;

/* Closes the input.  With may_skip, a file that is none of our tables is no error. */
extern void load_input(Load *load, Input *input, bool may_skip);

#endif
