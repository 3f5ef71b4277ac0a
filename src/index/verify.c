/*
 * verify.c
 *		Checks the invariants of README.md while others write.  Index and table agree if the hashes
 *		of the entries that a snapshot sees add up to those of its rows, block by block.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "catalog/index.h"
#include "common/hashfn.h"
#include "index/probe.h"
#include "index/search.h"
#include "index/verify.h"
#include "miscadmin.h"
#include "utils/snapmgr.h"

/* Half a megabyte of sums.  In a table of more blocks than this, neighbours share one. */
#define MAX_SUMS 65536

typedef struct Check
{
	Relation index;
	PerfgridMeta meta; /* as it was at the start */
	PerfgridProbe probe;
	PerfgridCursor series;
	PerfgridCursor chunks;
	uint64 series_count;
	int64 unaccounted; /* records from before the start: those reached, less those found in pages */
	int64 open_count;  /* how many of those found were open chunks */
	BlockNumber blocks_per_sum;
	uint64 sums[MAX_SUMS];
} Check;

static uint64
hash_names(const char *names, Size length)
{
	return hash_bytes_extended((const unsigned char *) names, (int) length, 0);
}

static uint64
hash_entry(uint64 names_hash, const char *entry, Size length)
{
	return hash_bytes_extended((const unsigned char *) entry, (int) length, names_hash);
}

static uint64 *
sum_for(Check *check, ItemPointer tid)
{
	return &check->sums[Min(ItemPointerGetBlockNumber(tid) / check->blocks_per_sum, MAX_SUMS - 1)];
}

static bool
predates_check(const Check *check, const PerfgridRecord *record)
{
	return perfgrid_serial_get(record->serial) <= check->meta.last_serial;
}

/* Adds the entry to its sum if the snapshot sees its row.  False if it points at no row at all. */
static bool
add_entry(Check *check, PerfgridEntries *entries, uint64 names_hash)
{
	OffsetNumber offset = ItemPointerGetOffsetNumber(&entries->tid);
	bool indexable;

	if (!perfgrid_probe_lock(&check->probe, ItemPointerGetBlockNumber(&entries->tid)))
		return false;
	indexable = perfgrid_probe_is_indexable(&check->probe, offset);
	if (perfgrid_probe_sees(&check->probe, offset))
		*sum_for(check, &entries->tid) +=
			hash_entry(names_hash, entries->start, entries->next - entries->start);
	perfgrid_probe_unlock(&check->probe);
	return indexable;
}

static void
check_chunk(Check *check, uint64 names_hash)
{
	const PerfgridRecord *chunk = &check->chunks.copy.record;
	PerfgridEntries entries = perfgrid_chunk_entries(check->index, chunk);
	BlockNumber block = check->chunks.link.block;
	bool all_have_rows = true;

	if (chunk->used == sizeof(PerfgridRecord))
		perfgrid_damaged(check->index, block, "A chunk is empty.");
	while (perfgrid_entries_next(&entries))
	{
		PerfgridPoint point;

		perfgrid_entries_point(&entries, (int) check->meta.axis_count, &point);
		all_have_rows &= add_entry(check, &entries, names_hash);
	}
	if (!all_have_rows &&
		perfgrid_series_is_intact(check->index, check->series.link, &check->series.copy.series))
		perfgrid_damaged(check->index, block, "An entry points at no row of the table.");
	check->unaccounted += predates_check(check, chunk);
}

/* Whatever seems wrong is looked at again, in case VACUUM has just removed a series. */
static void
check_place_in_tree(Check *check)
{
	Relation index = check->index;
	PerfgridLink link = check->series.link;
	const PerfgridSeries *series = &check->series.copy.series;
	PerfgridPlace place = perfgrid_find_series(index, NULL, perfgrid_series_names(series),
											   perfgrid_series_names_length(series));
	PerfgridSeries now;

	if (perfgrid_link_serial(place.series) != perfgrid_link_serial(link) &&
		perfgrid_series_read(index, link, &now))
		perfgrid_damaged(index, link.block, "A series is not in the search tree.");
	for (int i = 0; i < PERFGRID_BRANCHES; i++)
	{
		PerfgridLink child = series->children[i];

		if (!perfgrid_link_is_set(child))
			continue;
		if (perfgrid_link_serial(child) <= perfgrid_link_serial(link))
			perfgrid_damaged(index, link.block, "A series is not older than its child.");
		if (!perfgrid_series_read(index, child, &now) && perfgrid_series_read(index, link, &now) &&
			perfgrid_link_serial(now.children[i]) == perfgrid_link_serial(child))
			perfgrid_damaged(index, link.block, "A child of a series is missing.");
	}
}

static void
check_series(Check *check)
{
	const PerfgridSeries *series = &check->series.copy.series;
	const char *bytes = perfgrid_series_names(series);
	Size length = perfgrid_series_names_length(series);
	const char *names[INDEX_MAX_KEYS];

	perfgrid_names_unpack(check->index, bytes, length, names);
	check_place_in_tree(check);
	perfgrid_cursor_on_chunks(&check->chunks, check->index, check->series.link, series->newest);
	for (bool first = true; perfgrid_cursor_next(&check->chunks); first = false)
	{
		if (check->chunks.copy.record.open && !first)
			perfgrid_damaged(check->index, check->chunks.link.block, "An old chunk is open.");
		check_chunk(check, hash_names(bytes, length));
	}
	check->unaccounted += predates_check(check, &series->record);
	check->series_count++;
}

static void
check_page(Check *check, BlockNumber block, BufferAccessStrategy strategy)
{
	Buffer buffer = perfgrid_page_lock(check->index, block, BUFFER_LOCK_SHARE, strategy);
	const PerfgridRecord *record = NULL;
	uint64 serial = 0;

	while ((record = perfgrid_page_next(check->index, block, BufferGetPage(buffer), record)) !=
		   NULL)
	{
		serial = Max(serial, perfgrid_serial_get(record->serial));
		if (record->kind != PERFGRID_DEAD && predates_check(check, record))
		{
			check->unaccounted--;
			check->open_count += record->open != 0;
		}
	}
	UnlockReleaseBuffer(buffer);
	if (serial > check->meta.last_serial && serial > perfgrid_meta_read(check->index).last_serial)
		perfgrid_damaged(check->index, block, "A record is newer than the metapage allows.");
}

/* A record that is still in its page was in its chain all along, so the walk before reached it. */
static void
check_pages(Check *check)
{
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
	BlockNumber count = perfgrid_page_count(check->index);

	if (check->meta.series_page >= count || check->meta.chunk_page >= count)
		perfgrid_damaged(check->index, PERFGRID_META_BLOCK, "It names a page past the last.");
	for (BlockNumber block = PERFGRID_META_BLOCK + 1; block < count; block++)
	{
		CHECK_FOR_INTERRUPTS();
		check_page(check, block, strategy);
	}

	/* While writers add chunks, an open one can be found in its intake and again after its move. */
	if (perfgrid_meta_read(check->index).last_serial != check->meta.last_serial)
		check->unaccounted += check->open_count;
	if (check->unaccounted < 0)
		perfgrid_damaged(check->index, InvalidBlockNumber, "A record is in no chain.");
	FreeAccessStrategy(strategy);
}

static void
check_structure(Check *check)
{
	const PerfgridMeta *meta = &check->meta;

	if (perfgrid_link_is_set(meta->root) != perfgrid_link_is_set(meta->newest))
		perfgrid_damaged(check->index, PERFGRID_META_BLOCK, "It has a chain or a tree, not both.");
	perfgrid_cursor_on_series(&check->series, check->index, meta->newest);
	while (perfgrid_cursor_next(&check->series))
		check_series(check);
	if (check->series_count != meta->series_added - meta->series_removed &&
		perfgrid_meta_read(check->index).series_removed == meta->series_removed)
		perfgrid_damaged(check->index, PERFGRID_META_BLOCK, "Its count of series is wrong.");
	check_pages(check);
}

static void
subtract_row(Relation index, ItemPointer tid, Datum *values, bool *isnull, bool alive, void *check)
{
	PerfgridRow row;

	perfgrid_row_pack(&row, index, tid, values, isnull);
	*sum_for(check, tid) -=
		hash_entry(hash_names(row.names.bytes, row.names.length), row.entry, row.entry_length);
}

/* Scans as a concurrent build does, which gives the visible rows under their HOT chains' roots. */
static void
check_rows(Check *check, Relation table, Snapshot snapshot)
{
	IndexInfo *info = BuildIndexInfo(check->index);

	info->ii_Concurrent = true;
	info->ii_ExclusionOps = NULL;
	table_index_build_scan(table, check->index, info, true, false, subtract_row, check,
						   table_beginscan_strat(table, snapshot, 0, NULL, true, true));
	for (BlockNumber i = 0; i < MAX_SUMS; i++)
		if (check->sums[i] != 0)
			perfgrid_damaged(check->index, InvalidBlockNumber,
							 psprintf("Its entries differ from the rows in blocks %u to %u of "
									  "table \"%s\".",
									  i * check->blocks_per_sum,
									  (i + 1) * check->blocks_per_sum - 1,
									  RelationGetRelationName(table)));
}

/* The snapshot is a new one, as the transaction's may be older than the index. */
void
perfgrid_check(Relation table, Relation index)
{
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	Check *check = palloc0(sizeof(Check));

	check->index = index;
	check->meta = perfgrid_meta_read(index);
	check->probe = perfgrid_probe_begin(table, snapshot);
	check->blocks_per_sum = RelationGetNumberOfBlocks(table) / MAX_SUMS + 1;
	check_structure(check);
	perfgrid_probe_end(&check->probe);
	check_rows(check, table, snapshot);
	pfree(check);
	UnregisterSnapshot(snapshot);
}
