/*
 * scan.c
 *		Plain and bitmap scans.  Conditions on names choose the series, by the search tree if they
 *		fix every name, else from the chain.  Conditions on axes then filter each one's entries.
 */
#include "postgres.h"

#include "access/relscan.h"
#include "access/tableam.h"
#include "common/int.h"
#include "compat.h"
#include "index/method.h"
#include "index/search.h"
#include "pgstat.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

/* A scan key in the form that is quickest to test. */
typedef struct Condition
{
	int column; /* among the names, or among the axes */
	bool wants_null;
	const char *name; /* NULL accepts any */
	int64 least;
	int64 most;
} Condition;

typedef struct GridScan
{
	MemoryContext context; /* holds the conditions, until the next restart */
	int name_count;
	int axis_count;
	Condition *on_names;
	Condition *on_axes;
	int on_names_count;
	int on_axes_count;
	bool started;
	PerfgridCursor series;
	PerfgridCursor chunks;
	PerfgridEntries entries;
} GridScan;

IndexScanDesc
perfgrid_scan_begin(Relation index, int key_count, int order_count)
{
	IndexScanDesc desc = RelationGetIndexScan(index, key_count, order_count);
	GridScan *scan = palloc(sizeof(GridScan));

	scan->context =
		AllocSetContextCreate(CurrentMemoryContext, "perfgrid scan", ALLOCSET_SMALL_SIZES);
	scan->name_count = perfgrid_name_count(index);
	scan->axis_count = perfgrid_axis_count(index);
	scan->started = false;
	desc->opaque = scan;
	return desc;
}

void
perfgrid_scan_restart(IndexScanDesc desc, ScanKey keys, int key_count, ScanKey orders,
					  int order_count)
{
	if (keys && desc->numberOfKeys > 0)
		memmove(desc->keyData, keys, desc->numberOfKeys * sizeof(ScanKeyData));
	((GridScan *) desc->opaque)->started = false;
}

void
perfgrid_scan_end(IndexScanDesc desc)
{
	GridScan *scan = desc->opaque;

	MemoryContextDelete(scan->context);
	pfree(scan);
}

/* False if no integer can meet it. */
static bool
set_range(Condition *condition, StrategyNumber strategy, int64 bound)
{
	if (strategy == BTLessStrategyNumber)
		return !pg_sub_s64_overflow(bound, 1, &condition->most);
	if (strategy == BTGreaterStrategyNumber)
		return !pg_add_s64_overflow(bound, 1, &condition->least);
	if (strategy != BTGreaterEqualStrategyNumber)
		condition->most = bound;
	if (strategy != BTLessEqualStrategyNumber)
		condition->least = bound;
	return true;
}

/* False if no row can meet it. */
static bool
add_condition(GridScan *scan, Relation index, const ScanKeyData *key)
{
	int column = key->sk_attno - 1;
	bool on_name = column < scan->name_count;
	Condition *condition =
		on_name ? &scan->on_names[scan->on_names_count++] : &scan->on_axes[scan->on_axes_count++];
	Oid type = OidIsValid(key->sk_subtype) ? key->sk_subtype : index->rd_opcintype[column];

	*condition = (Condition){.column = on_name ? column : column - scan->name_count,
							 .wants_null = (key->sk_flags & SK_SEARCHNULL) != 0,
							 .least = PG_INT64_MIN,
							 .most = PG_INT64_MAX};
	if (key->sk_flags & SK_ISNULL)
		return (key->sk_flags & (SK_SEARCHNULL | SK_SEARCHNOTNULL)) != 0;
	if (!on_name)
		return set_range(condition, key->sk_strategy, perfgrid_integer(key->sk_argument, type));
	condition->name = TextDatumGetCString(key->sk_argument);
	return true;
}

static bool
names_match(const GridScan *scan, const char **names)
{
	for (int i = 0; i < scan->on_names_count; i++)
	{
		const Condition *condition = &scan->on_names[i];
		const char *name = names[condition->column];

		if (condition->wants_null != (name == NULL) ||
			(name && condition->name && strcmp(name, condition->name) != 0))
			return false;
	}
	return true;
}

static bool
entry_matches(const GridScan *scan)
{
	PerfgridPoint point;

	if (scan->on_axes_count == 0)
		return true;
	perfgrid_entries_point(&scan->entries, scan->axis_count, &point);
	for (int i = 0; i < scan->on_axes_count; i++)
	{
		const Condition *condition = &scan->on_axes[i];
		int64 axis = point.axes[condition->column];

		if (condition->wants_null != ((point.nulls >> condition->column) & 1) ||
			axis < condition->least || axis > condition->most)
			return false;
	}
	return true;
}

/* If the conditions fix every name, aims the scan at that one series, and returns true. */
static bool
aim_at_one_series(GridScan *scan, Relation index)
{
	const char *wanted[INDEX_MAX_KEYS] = {0};
	bool isnull[INDEX_MAX_KEYS] = {0};
	Datum values[INDEX_MAX_KEYS];
	PerfgridNames names;

	for (int i = 0; i < scan->on_names_count; i++)
	{
		const Condition *condition = &scan->on_names[i];

		isnull[condition->column] |= condition->wants_null;
		if (condition->name)
			wanted[condition->column] = condition->name;
	}
	for (int i = 0; i < scan->name_count; i++)
	{
		if (wanted[i] == NULL && !isnull[i])
			return false;
		values[i] = wanted[i] ? CStringGetTextDatum(wanted[i]) : (Datum) 0;
	}
	if (names_match(scan, wanted) && perfgrid_names_pack(&names, scan->name_count, values, isnull))
	{
		PerfgridPlace place = perfgrid_find_series(index, NULL, names.bytes, names.length);

		perfgrid_cursor_on_chunks(&scan->chunks, index, place.series, place.newest);
	}
	return true;
}

static void
start_scan(IndexScanDesc desc)
{
	GridScan *scan = desc->opaque;
	Relation index = desc->indexRelation;
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	bool possible = true;

	MemoryContextReset(scan->context);
	scan->on_names = palloc(desc->numberOfKeys * sizeof(Condition));
	scan->on_axes = palloc(desc->numberOfKeys * sizeof(Condition));
	scan->on_names_count = scan->on_axes_count = 0;
	for (int i = 0; i < desc->numberOfKeys && possible; i++)
		possible = add_condition(scan, index, &desc->keyData[i]);

	/* Each level begins exhausted, and is then given what it should yield. */
	scan->entries = (PerfgridEntries){0};
	scan->series.next = scan->chunks.next = scan->chunks.owner = scan->series.owner =
		(PerfgridLink){0};
	if (possible && !aim_at_one_series(scan, index))
		perfgrid_cursor_on_series(&scan->series, index, perfgrid_meta_read(index).newest);

	if (desc->xs_want_itup)
	{
		Datum values[INDEX_MAX_KEYS] = {0};
		bool isnull[INDEX_MAX_KEYS];

		memset(isnull, true, sizeof(isnull));
		desc->xs_hitupdesc = RelationGetDescr(index);
		desc->xs_hitup = heap_form_tuple(desc->xs_hitupdesc, values, isnull);
	}
	MemoryContextSwitchTo(caller);
	compat_count_index_search(desc);
	scan->started = true;
}

static bool
next_series(GridScan *scan)
{
	while (perfgrid_cursor_next(&scan->series))
	{
		const PerfgridSeries *series = &scan->series.copy.series;
		Relation index = scan->series.index;
		const char *names[INDEX_MAX_KEYS];

		perfgrid_names_unpack(index, perfgrid_series_names(series),
							  perfgrid_series_names_length(series), names);
		if (names_match(scan, names))
		{
			perfgrid_cursor_on_chunks(&scan->chunks, index, scan->series.link, series->newest);
			return true;
		}
	}
	return false;
}

static bool
next_match(IndexScanDesc desc)
{
	GridScan *scan = desc->opaque;

	if (!scan->started)
		start_scan(desc);
	for (;;)
	{
		while (perfgrid_entries_next(&scan->entries))
			if (entry_matches(scan))
				return true;
		if (perfgrid_cursor_next(&scan->chunks))
			scan->entries = perfgrid_chunk_entries(desc->indexRelation, &scan->chunks.copy.record);
		else if (!next_series(scan))
			break;
	}
	perfgrid_check_snapshot_age(desc->indexRelation, desc->xs_snapshot);
	return false;
}

/*
 * The scan holds no pin, so VACUUM can give a TID that it has copied to a new row.  An MVCC
 * snapshot does not see that row; under any other, the caller must check the conditions again.
 *
 * Although the index returns no column, the planner may choose an index-only scan when none is
 * needed, as for count(*).  That trusts the visibility map, so it gets only rows seen in the table.
 */
bool
perfgrid_scan_next(IndexScanDesc desc, ScanDirection direction)
{
	GridScan *scan = desc->opaque;

	while (next_match(desc))
	{
		ItemPointerData tid = scan->entries.tid;

		desc->xs_heaptid = tid;
		desc->xs_recheck = !IsMVCCSnapshot(desc->xs_snapshot);
		if (!desc->xs_want_itup ||
			table_index_fetch_tuple_check(desc->heapRelation, &tid, desc->xs_snapshot, NULL))
			return true;
	}
	return false;
}

int64
perfgrid_scan_bitmap(IndexScanDesc desc, TIDBitmap *bitmap)
{
	GridScan *scan = desc->opaque;
	int64 count = 0;

	for (; next_match(desc); count++)
		tbm_add_tuples(bitmap, &scan->entries.tid, 1, false);
	return count;
}
