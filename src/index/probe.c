/*
 * probe.c
 *		Looks at the table's pages and visibility map on behalf of the cache and the verifier.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "index/probe.h"
#include "miscadmin.h"

void
perfgrid_probe_end(PerfgridProbe *probe)
{
	if (BufferIsValid(probe->buffer))
		ReleaseBuffer(probe->buffer);
	if (BufferIsValid(probe->map_buffer))
		ReleaseBuffer(probe->map_buffer);
}

bool
perfgrid_probe_pin_map(PerfgridProbe *probe, BlockNumber block)
{
	bool all_visible = VM_ALL_VISIBLE(probe->table, block, &probe->map_buffer);

	probe->map_first = block - block % MAP_BLOCKS_PER_PAGE;
	probe->map = BufferIsValid(probe->map_buffer)
					 ? (const uint8 *) PageGetContents(BufferGetPage(probe->map_buffer))
					 : NULL;
	return all_visible;
}

bool
perfgrid_probe_span_visible(PerfgridProbe *probe, BlockNumber first, BlockNumber last)
{
	const uint64 visible_bits = UINT64CONST(0x5555555555555555);

	for (uint64 block = first; block <= last;)
	{
		BlockNumber place;

		if (!perfgrid_probe_all_visible(probe, (BlockNumber) block))
			return false;
		place = (BlockNumber) block - probe->map_first;
		if (place % MAP_BLOCKS_PER_WORD == 0 &&
			(~((const uint64 *) probe->map)[place / MAP_BLOCKS_PER_WORD] & visible_bits) == 0)
			block += MAP_BLOCKS_PER_WORD;
		else
			block++;
	}
	return true;
}

/* The caller's lock keeps the table from shrinking now, but it may have done so before. */
static bool
block_exists(PerfgridProbe *probe, BlockNumber block)
{
	if (block >= probe->block_count)
		probe->block_count = RelationGetNumberOfBlocks(probe->table);
	return block < probe->block_count;
}

bool
perfgrid_probe_lock(PerfgridProbe *probe, BlockNumber block)
{
	CHECK_FOR_INTERRUPTS();
	if (!block_exists(probe, block))
		return false;
	probe->buffer = ReleaseAndReadBuffer(probe->buffer, probe->table, block);
	LockBuffer(probe->buffer, BUFFER_LOCK_SHARE);
	return true;
}

bool
perfgrid_probe_sees(PerfgridProbe *probe, OffsetNumber offset)
{
	ItemPointerData tid;
	HeapTupleData tuple;

	ItemPointerSet(&tid, BufferGetBlockNumber(probe->buffer), offset);
	return heap_hot_search_buffer(&tid, probe->table, probe->buffer, probe->snapshot, &tuple, NULL,
								  true);
}

bool
perfgrid_probe_is_indexable(const PerfgridProbe *probe, OffsetNumber offset)
{
	Page page = BufferGetPage(probe->buffer);
	ItemId slot;

	if (offset > PageGetMaxOffsetNumber(page))
		return false;
	slot = PageGetItemId(page, offset);
	if (!ItemIdIsNormal(slot))
		return ItemIdIsUsed(slot);
	return !HeapTupleHeaderIsHeapOnly((HeapTupleHeader) PageGetItem(page, slot));
}

void
perfgrid_probe_unlock(PerfgridProbe *probe)
{
	LockBuffer(probe->buffer, BUFFER_LOCK_UNLOCK);
}
