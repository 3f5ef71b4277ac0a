/*
 * change.c
 *		Gathers the pages of a structural change into one Generic WAL record, and finds room for new
 *		records: in the page being filled, then in one that VACUUM has freed, then in a new one.
 */
#include "postgres.h"

#include "index/change.h"
#include "storage/freespace.h"

/* A page is filled again once an eighth of it is free: less would scatter a series too widely. */
#define LEAST_ROOM_TO_REUSE (BLCKSZ / 8)

static Page
include_buffer(PerfgridChange *change, Buffer buffer)
{
	Page page = BufferGetPage(buffer);
	bool is_new = PageIsNew(page);

	if (change->count == MAX_GENERIC_XLOG_PAGES)
		elog(ERROR, "too many pages in one change to a perfgrid index");
	if (change->xlog)
		page =
			GenericXLogRegisterBuffer(change->xlog, buffer, is_new ? GENERIC_XLOG_FULL_IMAGE : 0);
	if (is_new)
		perfgrid_page_init(page);
	change->buffers[change->count] = buffer;
	change->pages[change->count++] = page;
	return page;
}

static Page
included_page(const PerfgridChange *change, BlockNumber block)
{
	for (int i = 1; i < change->count; i++)
		if (BufferGetBlockNumber(change->buffers[i]) == block)
			return change->pages[i];
	return NULL;
}

void
perfgrid_change_begin(PerfgridChange *change, Relation index, bool building)
{
	change->index = index;
	change->xlog = building ? NULL : GenericXLogStart(index);
	change->count = 0;
	change->meta = (PerfgridMeta *) PageGetContents(
		include_buffer(change, perfgrid_meta_lock(index, BUFFER_LOCK_EXCLUSIVE)));
}

Page
perfgrid_change_page(PerfgridChange *change, BlockNumber block)
{
	Page page = included_page(change, block);

	if (page)
		return page;
	return include_buffer(change,
						  perfgrid_page_lock(change->index, block, BUFFER_LOCK_EXCLUSIVE, NULL));
}

PerfgridRecord *
perfgrid_change_record(PerfgridChange *change, PerfgridLink link, PerfgridKind kind)
{
	PerfgridRecord *record =
		perfgrid_page_find(change->index, perfgrid_change_page(change, link.block), link, kind);

	if (record == NULL)
		perfgrid_damaged(change->index, link.block, "A record to be changed is missing.");
	return record;
}

/* Makes the page part of the change if it has the room. */
static bool
try_block(PerfgridChange *change, BlockNumber block, Size least)
{
	Relation index = change->index;
	Page page = included_page(change, block);
	Buffer buffer;

	if (page)
		return perfgrid_page_room(index, block, page) >= least;
	buffer = perfgrid_page_lock(index, block, BUFFER_LOCK_EXCLUSIVE, NULL);
	if (perfgrid_page_room(index, block, BufferGetPage(buffer)) < least)
	{
		UnlockReleaseBuffer(buffer);
		return false;
	}
	include_buffer(change, buffer);
	return true;
}

static BlockNumber
take_another_block(PerfgridChange *change, Size least)
{
	Relation index = change->index;
	Size wanted = Max(least, LEAST_ROOM_TO_REUSE);
	BlockNumber block;
	Buffer buffer;

	/* The free space map is not logged, so whatever it says may be wrong. */
	while ((block = GetPageWithFreeSpace(index, wanted)) != InvalidBlockNumber)
	{
		RecordPageWithFreeSpace(index, block, 0);
		if (block != PERFGRID_META_BLOCK && block < RelationGetNumberOfBlocks(index) &&
			try_block(change, block, least))
			return block;
	}

	/* The metapage's lock does the work of the relation extension lock. */
	buffer = ReadBuffer(index, P_NEW);
	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	include_buffer(change, buffer);
	return BufferGetBlockNumber(buffer);
}

BlockNumber
perfgrid_change_find_room(PerfgridChange *change, BlockNumber preferred, Size size)
{
	if (preferred != PERFGRID_META_BLOCK && try_block(change, preferred, size))
		return preferred;
	return take_another_block(change, size);
}

static PerfgridRecord *
reserve_record(PerfgridChange *change, BlockNumber block, Size size, Size used)
{
	Page page = included_page(change, block);
	Size room = perfgrid_page_room(change->index, block, page);
	PerfgridRecord *record = (PerfgridRecord *) (page + PERFGRID_PAGE_END - room);

	size = Min(room, INTALIGN(size));
	memset(record, 0, size);
	record->size = size;
	perfgrid_record_set_used(page, record, used);
	return record;
}

PerfgridRecord *
perfgrid_change_add(PerfgridChange *change, PerfgridLink *head, PerfgridKind kind,
					BlockNumber block, Size size)
{
	PerfgridMeta *meta = change->meta;
	PerfgridRecord *record = reserve_record(change, block, size, sizeof(PerfgridRecord));

	if (meta->last_serial < perfgrid_link_serial(*head) || meta->last_serial == PG_UINT64_MAX)
		perfgrid_damaged(change->index, PERFGRID_META_BLOCK, "Its last serial is wrong.");
	record->serial = perfgrid_serial_make(++meta->last_serial);
	record->older = *head;
	record->kind = kind;
	*head = (PerfgridLink){record->serial, block};
	return record;
}

void
perfgrid_change_move(PerfgridChange *change, PerfgridLink *head, PerfgridKind kind)
{
	PerfgridRecord *record = perfgrid_change_record(change, *head, kind);
	BlockNumber block = perfgrid_change_find_room(change, record->older.block, record->used);
	PerfgridRecord *copy = reserve_record(change, block, record->used, record->used);

	record->size = copy->size;
	memcpy(copy, record, record->used);
	((PageHeader) included_page(change, head->block))->pd_lower = PERFGRID_PAGE_START;
	head->block = block;
}

void
perfgrid_change_finish(PerfgridChange *change)
{
	if (change->xlog)
		GenericXLogFinish(change->xlog);
	for (int i = 0; i < change->count; i++)
	{
		if (change->xlog == NULL)
			MarkBufferDirty(change->buffers[i]);
		UnlockReleaseBuffer(change->buffers[i]);
	}
}
