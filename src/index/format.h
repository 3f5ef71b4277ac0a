/*
 * format.h
 *		What a perfgrid index keeps on disk.  README.md explains it.  Any change here, or to the
 *		encodings of row.c, needs a new PERFGRID_VERSION.
 */
#ifndef INDEX_FORMAT_H
#define INDEX_FORMAT_H

#include "storage/bufpage.h"

#define PERFGRID_MAGIC 0x50474944
#define PERFGRID_VERSION 1
#define PERFGRID_META_BLOCK 0

/* The last two bytes of each page, by which tools tell index types apart.  Unused in core. */
#define PERFGRID_PAGE_ID 0xFF8A

/* A record's number: higher in a newer one, never used twice.  In halves, to pack well. */
typedef struct PerfgridSerial
{
	uint32 high;
	uint32 low;
} PerfgridSerial;

/* Where a record is.  Serial 0 is no record. */
typedef struct PerfgridLink
{
	PerfgridSerial serial;
	BlockNumber block;
} PerfgridLink;

typedef struct PerfgridMeta
{
	uint32 magic;
	uint32 version;
	uint64 build_id;		 /* random */
	uint64 last_serial;		 /* of the newest record */
	uint64 series_added;	 /* since the build began */
	uint64 series_removed;	 /* by VACUUM */
	PerfgridLink newest;	 /* head of the chain of series */
	PerfgridLink root;		 /* of the search tree of series */
	BlockNumber series_page; /* where the next series goes; 0 at first */
	BlockNumber chunk_page;	 /* where the next chunk goes; 0 at first */
	uint32 name_count;
	uint32 axis_count;
} PerfgridMeta;

typedef enum PerfgridKind
{
	PERFGRID_DEAD = 0xD0, /* unlinked; waits for its page to be compacted */
	PERFGRID_SERIES = 0x5E,
	PERFGRID_CHUNK = 0xC4
} PerfgridKind;

/* All other pages hold records, end to end, each aligned to four bytes. */
typedef struct PerfgridRecord
{
	PerfgridSerial serial;
	PerfgridLink older; /* the next record of the chain */
	uint16 size;		/* bytes reserved, with this header */
	uint16 used;		/* bytes filled, with this header */
	uint16 kind;
	uint16 open; /* 1 in a chunk that takes more entries, else 0 */
} PerfgridRecord;

/* Each level of the search tree consumes this many bits of the names' hash. */
#define PERFGRID_BRANCH_BITS 2
#define PERFGRID_BRANCHES (1 << PERFGRID_BRANCH_BITS)

/* The names follow. */
typedef struct PerfgridSeries
{
	PerfgridRecord record;
	PerfgridLink newest; /* head of the chain of chunks */
	PerfgridLink children[PERFGRID_BRANCHES];
	PerfgridSerial removals; /* counts the times that VACUUM took entries out */
	uint32 weight;			 /* about how many bytes its closed chunks hold; only a hint */
} PerfgridSeries;

/* A chunk is a PerfgridRecord that entries follow. */

#define PERFGRID_SPECIAL_SIZE MAXALIGN(sizeof(uint16))
#define PERFGRID_PAGE_START MAXALIGN(SizeOfPageHeaderData)
#define PERFGRID_PAGE_END (BLCKSZ - PERFGRID_SPECIAL_SIZE)
#define PERFGRID_PAGE_ROOM (PERFGRID_PAGE_END - PERFGRID_PAGE_START)

/* A quarter of a page, so that a series with the longest names still leaves most of it free. */
#define PERFGRID_MAX_NAMES (BLCKSZ / 4)

static inline uint64
perfgrid_serial_get(PerfgridSerial serial)
{
	return ((uint64) serial.high << 32) | serial.low;
}

static inline PerfgridSerial
perfgrid_serial_make(uint64 number)
{
	return (PerfgridSerial){(uint32) (number >> 32), (uint32) number};
}

static inline uint64
perfgrid_link_serial(PerfgridLink link)
{
	return perfgrid_serial_get(link.serial);
}

static inline bool
perfgrid_link_is_set(PerfgridLink link)
{
	return perfgrid_link_serial(link) != 0;
}

#endif
