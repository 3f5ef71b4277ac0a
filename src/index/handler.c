/*
 * handler.c
 *		Presents the perfgrid access method to PostgreSQL: what it can do, and its callbacks.
 */
#include "postgres.h"

#include "access/reloptions.h"
#include "commands/vacuum.h"
#include "index/method.h"
#include "index/visible.h"
#include "utils/rel.h"

PGDLLEXPORT PG_FUNCTION_INFO_V1(perfgrid_handler);

static bytea *
parse_options(Datum options, bool validate)
{
	if (validate && untransformRelOptions(options) != NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("perfgrid indexes have no storage parameters"));
	return NULL;
}

/* What is not set here is false or absent.  So PostgreSQL takes predicate locks on the index. */
Datum
perfgrid_handler(PG_FUNCTION_ARGS)
{
	IndexAmRoutine *method = makeNode(IndexAmRoutine);

	method->amstrategies = BTMaxStrategyNumber;
	method->amcanmulticol = true;
	method->amoptionalkey = true;
	method->amsearchnulls = true;
	method->amcaninclude = true;
	method->amparallelvacuumoptions =
		VACUUM_OPTION_PARALLEL_BULKDEL | VACUUM_OPTION_PARALLEL_CLEANUP;

	method->ambuild = perfgrid_build;
	method->ambuildempty = perfgrid_build_empty;
	method->aminsert = perfgrid_insert;
	method->ambulkdelete = perfgrid_bulk_delete;
	method->amvacuumcleanup = perfgrid_vacuum_cleanup;
	method->amcostestimate = perfgrid_estimate_cost;
	method->amoptions = parse_options;
	method->amvalidate = perfgrid_validate_class;
	method->ambeginscan = perfgrid_scan_begin;
	method->amrescan = perfgrid_scan_restart;
	method->amgettuple = perfgrid_scan_next;
	method->amgetbitmap = perfgrid_scan_bitmap;
	method->amendscan = perfgrid_scan_end;
	PG_RETURN_POINTER(method);
}

bool
is_perfgrid_index(Relation index)
{
	return index->rd_rel->relkind == RELKIND_INDEX && index->rd_indam->ambuild == perfgrid_build;
}
