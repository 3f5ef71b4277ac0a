/*
 * noop.c
 *		The benchmarks' own SQL functions: the floor that a call is measured against, and a clock
 *		that other processes do not move.
 */
#include "postgres.h"

#include <time.h>

#include "fmgr.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(noop);
PG_FUNCTION_INFO_V1(cpu_seconds);

Datum
noop(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(1);
}

Datum
cpu_seconds(PG_FUNCTION_ARGS)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	PG_RETURN_FLOAT8((double) used.tv_sec + (double) used.tv_nsec * 1e-9);
}
