/*
 * vacuum.c
 *		Takes out dead entries, then chunks and series that are left empty.  A last pass in block
 *		order compacts each page once, and offers its room for reuse.
 */
#include "postgres.h"

#include "commands/vacuum.h"
#include "compat.h"
#include "index/change.h"
#include "index/method.h"
#include "index/search.h"
#include "storage/freespace.h"

/* Only one runs on an index at a time, so whatever it has seen and kept still exists. */
typedef struct Vacuum
{
	Relation index;
	IndexBulkDeleteResult *stats;
	IndexBulkDeleteCallback is_dead;
	void *state;
	PerfgridCursor series;
	PerfgridCursor chunks;
	PerfgridLink kept_series; /* the last ones that stayed in their chains, if any */
	PerfgridLink kept_chunk;
} Vacuum;

/*
 * Finds where a record is now, and sets *newer to the one whose link leads to it, or to none if the
 * head does.  The search begins at *newer, the last record kept; or at the head, where records may
 * have arrived, if there is none or it has left an intake.  Needs the metapage's lock.
 */
static PerfgridLink
locate(Relation index, PerfgridKind kind, PerfgridLink head, PerfgridLink *newer,
	   PerfgridLink wanted)
{
	PerfgridRecord record;
	PerfgridLink link = head;

	if (perfgrid_link_is_set(*newer) &&
		perfgrid_record_read(index, *newer, kind, &record, sizeof(record)))
		link = record.older;
	else
		*newer = (PerfgridLink){0};
	while (perfgrid_link_serial(link) != perfgrid_link_serial(wanted))
	{
		if (perfgrid_link_serial(link) < perfgrid_link_serial(wanted) ||
			!perfgrid_record_read(index, link, kind, &record, sizeof(record)))
			perfgrid_damaged(index, wanted.block, "A record is missing from its chain.");
		*newer = link;
		link = record.older;
	}
	return link;
}

static PerfgridSeries
read_current_series(const Vacuum *vacuum)
{
	PerfgridSeries series;

	if (!perfgrid_series_read(vacuum->index, vacuum->series.link, &series))
		perfgrid_damaged(vacuum->index, vacuum->series.link.block, "A series has vanished.");
	return series;
}

static void
kill_record(PerfgridChange *change, PerfgridLink *head, PerfgridLink newer, PerfgridRecord *victim)
{
	if (perfgrid_link_is_set(newer))
		perfgrid_change_record(change, newer, victim->kind)->older = victim->older;
	else
		*head = victim->older;
	victim->kind = PERFGRID_DEAD;
}

/* Replaces the entries in the cursor's copy with the survivors, and keeps any appended since. */
static void
rewrite_chunk(Vacuum *vacuum, const char *survivors, Size length)
{
	Size seen = vacuum->chunks.copy.record.used;
	PerfgridChange change;
	PerfgridLink link;
	PerfgridSeries *series;
	PerfgridRecord *chunk;
	Size appended;

	perfgrid_change_begin(&change, vacuum->index, false);
	link = locate(vacuum->index, PERFGRID_CHUNK, read_current_series(vacuum).newest,
				  &vacuum->kept_chunk, vacuum->chunks.link);
	series = perfgrid_change_series(&change, vacuum->series.link);
	chunk = perfgrid_change_record(&change, link, PERFGRID_CHUNK);
	if (chunk->used < seen)
		perfgrid_damaged(vacuum->index, link.block, "A chunk has shrunk.");

	appended = chunk->used - seen;
	memcpy(chunk + 1, survivors, length);
	memmove((char *) (chunk + 1) + length, (char *) chunk + seen, appended);
	perfgrid_record_set_used(perfgrid_change_page(&change, link.block), chunk,
							 sizeof(PerfgridRecord) + length + appended);
	series->removals = perfgrid_serial_make(perfgrid_serial_get(series->removals) + 1);
	series->weight -= Min(series->weight, seen - length);

	if (length + appended > 0)
		vacuum->kept_chunk = link;
	else
		kill_record(&change, &series->newest, vacuum->kept_chunk, chunk);
	perfgrid_change_finish(&change);
}

static void
vacuum_chunk(Vacuum *vacuum)
{
	const PerfgridRecord *chunk = &vacuum->chunks.copy.record;
	PerfgridEntries entries = perfgrid_chunk_entries(vacuum->index, chunk);
	char survivors[PERFGRID_PAGE_ROOM];
	Size length = 0;

	while (perfgrid_entries_next(&entries))
	{
		if (vacuum->is_dead(&entries.tid, vacuum->state))
			vacuum->stats->tuples_removed++;
		else
		{
			memcpy(survivors + length, entries.start, entries.next - entries.start);
			length += entries.next - entries.start;
		}
	}
	if (sizeof(PerfgridRecord) + length < chunk->used)
		rewrite_chunk(vacuum, survivors, length);
	else
		vacuum->kept_chunk = vacuum->chunks.link;
}

/* An empty series stays while searches pass through it.  Its children, being newer, went first. */
static bool
current_series_is_needed(const Vacuum *vacuum)
{
	PerfgridSeries series = read_current_series(vacuum);

	for (int i = 0; i < PERFGRID_BRANCHES; i++)
		if (perfgrid_link_is_set(series.children[i]))
			return true;
	return perfgrid_link_is_set(series.newest);
}

static void
remove_series(Vacuum *vacuum, PerfgridChange *change)
{
	const PerfgridSeries *copy = &vacuum->series.copy.series;
	PerfgridLink link = vacuum->series.link;
	PerfgridMeta *meta = change->meta;
	PerfgridPlace place = perfgrid_find_series(vacuum->index, meta, perfgrid_series_names(copy),
											   perfgrid_series_names_length(copy));

	if (perfgrid_link_serial(place.series) != perfgrid_link_serial(link))
		perfgrid_damaged(vacuum->index, link.block, "A series is not in the search tree.");
	locate(vacuum->index, PERFGRID_SERIES, meta->newest, &vacuum->kept_series, link);

	if (perfgrid_link_is_set(place.parent))
		perfgrid_change_series(change, place.parent)->children[place.branch] = (PerfgridLink){0};
	else
		meta->root = (PerfgridLink){0};
	kill_record(change, &meta->newest, vacuum->kept_series,
				perfgrid_change_record(change, link, PERFGRID_SERIES));
	meta->series_removed++;
}

static void
vacuum_series(Vacuum *vacuum)
{
	PerfgridChange change;

	vacuum->kept_chunk = (PerfgridLink){0};
	perfgrid_cursor_on_chunks(&vacuum->chunks, vacuum->index, vacuum->series.link,
							  vacuum->series.copy.series.newest);
	while (perfgrid_cursor_next(&vacuum->chunks))
	{
		compat_vacuum_delay_point();
		vacuum_chunk(vacuum);
	}
	if (perfgrid_link_is_set(vacuum->kept_chunk) || current_series_is_needed(vacuum))
	{
		vacuum->kept_series = vacuum->series.link;
		return;
	}

	/* Only under the metapage's lock is it certain that no chunk or child is on its way. */
	perfgrid_change_begin(&change, vacuum->index, false);
	if (current_series_is_needed(vacuum))
		vacuum->kept_series = vacuum->series.link;
	else
		remove_series(vacuum, &change);
	perfgrid_change_finish(&change);
}

IndexBulkDeleteResult *
perfgrid_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
					 IndexBulkDeleteCallback is_dead, void *state)
{
	Vacuum vacuum = {.index = info->index, .is_dead = is_dead, .state = state};

	vacuum.stats = stats ? stats : palloc0(sizeof(IndexBulkDeleteResult));
	perfgrid_cursor_on_series(&vacuum.series, info->index, perfgrid_meta_read(info->index).newest);
	while (perfgrid_cursor_next(&vacuum.series))
	{
		compat_vacuum_delay_point();
		vacuum_series(&vacuum);
	}
	return vacuum.stats;
}

/* An open chunk keeps room to double in, and no more: an idle intake gives up its page. */
static Size
size_after_compaction(const PerfgridRecord *record)
{
	if (record->kind == PERFGRID_DEAD)
		return 0;
	return Min(record->size, INTALIGN(record->open ? 2 * record->used : record->used));
}

/* Links name a record by its serial, so moving it within its page concerns nobody else. */
static void
compact_page(Relation index, Buffer buffer)
{
	GenericXLogState *xlog = GenericXLogStart(index);
	Page image = GenericXLogRegisterBuffer(xlog, buffer, GENERIC_XLOG_FULL_IMAGE);
	const PerfgridRecord *record = NULL;
	Size offset = PERFGRID_PAGE_START;

	perfgrid_page_init(image);
	while ((record = perfgrid_page_next(index, BufferGetBlockNumber(buffer), BufferGetPage(buffer),
										record)) != NULL)
	{
		Size size = size_after_compaction(record);

		if (size == 0)
			continue;
		memcpy(image + offset, record, record->used);
		((PerfgridRecord *) (image + offset))->size = size;
		((PageHeader) image)->pd_lower = offset + record->used;
		offset += size;
	}
	GenericXLogFinish(xlog);
}

/* The records of a page are worth moving for a thirty-second of it, the free space map's step. */
#define LEAST_GAIN (BLCKSZ / 32)

static void
clean_page(IndexVacuumInfo *info, IndexBulkDeleteResult *stats, BlockNumber block)
{
	Relation index = info->index;
	Buffer buffer = perfgrid_page_lock(index, block, BUFFER_LOCK_EXCLUSIVE, info->strategy);
	Page page = BufferGetPage(buffer);
	const PerfgridRecord *record = NULL;
	Size gain = 0;
	Size room;

	while ((record = perfgrid_page_next(index, block, page, record)) != NULL)
	{
		PerfgridEntries entries = perfgrid_chunk_entries(index, record);

		gain += record->size - size_after_compaction(record);
		while (record->kind == PERFGRID_CHUNK && perfgrid_entries_next(&entries))
			stats->num_index_tuples++;
	}
	if (gain >= LEAST_GAIN)
		compact_page(index, buffer);
	room = perfgrid_page_room(index, block, page);
	UnlockReleaseBuffer(buffer);

	RecordPageWithFreeSpace(index, block, room);
	if (room == PERFGRID_PAGE_ROOM)
	{
		stats->pages_newly_deleted += gain > 0;
		stats->pages_deleted++;
		stats->pages_free++;
	}
}

IndexBulkDeleteResult *
perfgrid_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	if (info->analyze_only)
		return stats;
	if (stats == NULL)
		stats = palloc0(sizeof(IndexBulkDeleteResult));

	stats->num_pages = perfgrid_page_count(info->index);
	for (BlockNumber block = PERFGRID_META_BLOCK + 1; block < stats->num_pages; block++)
	{
		compat_vacuum_delay_point();
		clean_page(info, stats, block);
	}
	FreeSpaceMapVacuum(info->index);
	return stats;
}
