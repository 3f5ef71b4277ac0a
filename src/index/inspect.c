/*
 * inspect.c
 *		perfgrid_verify() and perfgrid_stats(): who may call them, and on what.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xlog.h"
#include "catalog/objectaddress.h"
#include "funcapi.h"
#include "index/search.h"
#include "index/verify.h"
#include "index/visible.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/rls.h"

PGDLLEXPORT PG_FUNCTION_INFO_V1(perfgrid_verify);
PGDLLEXPORT PG_FUNCTION_INFO_V1(perfgrid_stats);

/* The index speaks of every row, so the caller must be allowed to read them all. */
static void
require_all_rows(Relation table)
{
	AclResult result = pg_class_aclcheck(RelationGetRelid(table), GetUserId(), ACL_SELECT);

	if (result != ACLCHECK_OK)
		aclcheck_error(result, get_relkind_objtype(table->rd_rel->relkind),
					   RelationGetRelationName(table));
	if (check_enable_rls(RelationGetRelid(table), InvalidOid, true) == RLS_ENABLED)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for table %s", RelationGetRelationName(table)),
				errdetail("Row-level security may hide rows that its index holds."));
}

static const char *
obstacle_to_reading(Relation index)
{
	if (RELATION_IS_OTHER_TEMP(index))
		return "It belongs to a temporary table of another session.";
	if (!RelationIsPermanent(index) && RecoveryInProgress())
		return "It is unlogged, and the server is in recovery.";
	if (!index->rd_index->indisvalid)
		return "It is not valid: a concurrent build has failed or is under way.";
	return NULL;
}

static Relation
open_index(Oid index_id, Relation *table)
{
	Relation index = perfgrid_open(index_id, table);
	const char *obstacle;

	require_all_rows(*table);
	obstacle = obstacle_to_reading(index);
	if (obstacle)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot read index \"%s\"", RelationGetRelationName(index)),
				errdetail("%s", obstacle));
	return index;
}

static void
close_index(Relation index, Relation table)
{
	relation_close(index, AccessShareLock);
	table_close(table, AccessShareLock);
}

/* An index's expressions run as the table's owner, and away from the caller's search_path. */
Datum
perfgrid_verify(PG_FUNCTION_ARGS)
{
	Relation table;
	Relation index = open_index(PG_GETARG_OID(0), &table);
	int settings = NewGUCNestLevel();
	int security;
	Oid user;

	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(table->rd_rel->relowner, security | SECURITY_RESTRICTED_OPERATION);
	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);
	perfgrid_check(table, index);
	AtEOXact_GUC(false, settings);
	SetUserIdAndSecContext(user, security);
	close_index(index, table);
	PG_RETURN_VOID();
}

static int64
count_entries(const PerfgridCursor *series)
{
	PerfgridCursor chunks;
	int64 count = 0;

	perfgrid_cursor_on_chunks(&chunks, series->index, series->link, series->copy.series.newest);
	while (perfgrid_cursor_next(&chunks))
	{
		PerfgridEntries entries = perfgrid_chunk_entries(series->index, &chunks.copy.record);

		while (perfgrid_entries_next(&entries))
			count++;
	}
	return count;
}

static Datum
stats_row(FunctionCallInfo fcinfo, int64 series, int64 entries, int64 pages)
{
	Datum values[] = {Int64GetDatum(series), Int64GetDatum(entries), Int64GetDatum(pages),
					  Int64GetDatum(pages * BLCKSZ)};
	bool isnull[lengthof(values)] = {0};
	TupleDesc type;

	if (get_call_result_type(fcinfo, NULL, &type) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(type), values, isnull));
}

Datum
perfgrid_stats(PG_FUNCTION_ARGS)
{
	Relation table;
	Relation index = open_index(PG_GETARG_OID(0), &table);
	PerfgridCursor cursor;
	int64 series = 0;
	int64 entries = 0;
	int64 pages;

	perfgrid_cursor_on_series(&cursor, index, perfgrid_meta_read(index).newest);
	while (perfgrid_cursor_next(&cursor))
	{
		int64 count = count_entries(&cursor);

		series += count > 0;
		entries += count;
	}
	pages = perfgrid_page_count(index);
	close_index(index, table);
	return stats_row(fcinfo, series, entries, pages);
}
