/*
 * faults.c
 *		A module that commits the fault named in the environment as it is loaded, for
 *		test/tooling/sanitizers.sh.
 */
#include "postgres.h"

#include "fmgr.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	const char *fault = getenv("FAULT");
	volatile int size = 10;
	volatile int largest = PG_INT32_MAX;
	char *chunk = palloc(size);
	volatile char *bytes = chunk;

	if (fault == NULL)
		fault = "none";
	bytes[strcmp(fault, "overrun") == 0 ? size : 0] = 1;
	largest = largest + (strcmp(fault, "overflow") == 0);
	pfree(chunk);
	if (strcmp(fault, "use after free") == 0)
		bytes[0] = 1;
}
