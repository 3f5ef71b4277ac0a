/*
 * entry.h
 *		How a row is packed: its text columns as the names of a series, and its TID, axes and value
 *		as an entry.  Equal rows give equal bytes.
 */
#ifndef INDEX_ENTRY_H
#define INDEX_ENTRY_H

#include "index/page.h"
#include "index/visible.h"
#include "storage/itemptr.h"

static inline int
perfgrid_axis_count(Relation index)
{
	return IndexRelationGetNumberOfKeyAttributes(index) - perfgrid_name_count(index);
}

/* A smallint, integer or bigint. */
extern int64 perfgrid_integer(Datum datum, Oid type);

typedef struct PerfgridNames
{
	Size length;
	char bytes[PERFGRID_MAX_NAMES];
} PerfgridNames;

/* False if they are too long for any series to have them. */
extern bool perfgrid_names_pack(PerfgridNames *names, int count, const Datum *values,
								const bool *isnull);

/* Points at each name, or sets NULL.  Raises an error if there are not just so many. */
extern void perfgrid_names_unpack(Relation index, const char *bytes, Size length,
								  const char **names);

/* A number takes up to 10 bytes: the axes, length, block, offset and null mask.  Then the value. */
#define PERFGRID_MAX_ENTRY ((INDEX_MAX_KEYS + 4) * 10 + sizeof(float8))

typedef struct PerfgridRow
{
	PerfgridNames names;
	Size entry_length;
	char entry[PERFGRID_MAX_ENTRY];
} PerfgridRow;

extern void perfgrid_row_pack(PerfgridRow *row, Relation index, ItemPointer tid,
							  const Datum *values, const bool *isnull);

/* Steps through packed entries. */
typedef struct PerfgridEntries
{
	Relation index; /* for errors only */
	const char *end;
	const char *start; /* of the current entry */
	const char *point; /* its axes, value and null mask */
	const char *next;  /* where it ends */
	ItemPointerData tid;
} PerfgridEntries;

static inline PerfgridEntries
perfgrid_entries(Relation index, const char *bytes, Size length)
{
	return (PerfgridEntries){.index = index, .next = bytes, .end = bytes + length};
}

static inline PerfgridEntries
perfgrid_chunk_entries(Relation index, const PerfgridRecord *chunk)
{
	return perfgrid_entries(index, (const char *) (chunk + 1), chunk->used - sizeof(*chunk));
}

extern bool perfgrid_entries_next(PerfgridEntries *entries);

typedef struct PerfgridPoint
{
	int64 axes[INDEX_MAX_KEYS];
	float8 value;
	uint64 nulls; /* a bit for each axis, then one for the value */
} PerfgridPoint;

extern void perfgrid_entries_point(const PerfgridEntries *entries, int axis_count,
								   PerfgridPoint *point);

#endif
