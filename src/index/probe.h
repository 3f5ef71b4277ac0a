/*
 * probe.h
 *		Asks the table whether a snapshot sees the row that an entry names.
 */
#ifndef INDEX_PROBE_H
#define INDEX_PROBE_H

#include "access/visibilitymap.h"
#include "storage/bufmgr.h"
#include "utils/snapshot.h"

typedef struct PerfgridProbe
{
	Relation table;
	Snapshot snapshot;
	BlockNumber block_count; /* as last measured; 0 before that */
	Buffer buffer;			 /* the table's page that was last read, still pinned */
	Buffer map_buffer;
	BlockNumber map_first; /* the first block that map_buffer covers */
	const uint8 *map;	   /* its bits, or NULL */
} PerfgridProbe;

static inline PerfgridProbe
perfgrid_probe_begin(Relation table, Snapshot snapshot)
{
	return (PerfgridProbe){.table = table, .snapshot = snapshot};
}

extern void perfgrid_probe_end(PerfgridProbe *probe);

/* Locks a page of the table for the two functions below.  False if the table is not that long. */
extern bool perfgrid_probe_lock(PerfgridProbe *probe, BlockNumber block);
extern bool perfgrid_probe_sees(PerfgridProbe *probe, OffsetNumber offset);

/* Whether an entry may point at this slot: it is in use, and does not continue a HOT chain. */
extern bool perfgrid_probe_is_indexable(const PerfgridProbe *probe, OffsetNumber offset);
extern void perfgrid_probe_unlock(PerfgridProbe *probe);

/* The layout of the visibility map, which pg_upgrade carries from version to version unchanged. */
#define MAP_BLOCKS_PER_BYTE (BITS_PER_BYTE / BITS_PER_HEAPBLOCK)
#define MAP_BLOCKS_PER_PAGE ((BLCKSZ - MAXALIGN(SizeOfPageHeaderData)) * MAP_BLOCKS_PER_BYTE)

extern bool perfgrid_probe_pin_map(PerfgridProbe *probe, BlockNumber block);

/* VM_ALL_VISIBLE(), without a call for each block: a warm statement asks this of hundreds. */
static inline bool
perfgrid_probe_all_visible(PerfgridProbe *probe, BlockNumber block)
{
	BlockNumber place = block - probe->map_first;

	if (probe->map == NULL || place >= MAP_BLOCKS_PER_PAGE)
		return perfgrid_probe_pin_map(probe, block);
	return (probe->map[place / MAP_BLOCKS_PER_BYTE] >>
			(place % MAP_BLOCKS_PER_BYTE * BITS_PER_HEAPBLOCK)) &
		   VISIBILITYMAP_ALL_VISIBLE;
}

/* Whether that holds for every block from first to last.  Reads the map a word at a time. */
extern bool perfgrid_probe_span_visible(PerfgridProbe *probe, BlockNumber first, BlockNumber last);

#define MAP_BLOCKS_PER_WORD (sizeof(uint64) * MAP_BLOCKS_PER_BYTE)

#endif
