/*
 * search.h
 *		Following links while others write: along a chain, and down the search tree of series.
 *		These functions lock one page at a time, and keep no lock or pin between calls.
 */
#ifndef INDEX_SEARCH_H
#define INDEX_SEARCH_H

#include "index/entries.h"

/* Yields, once each and newest first, all records that stay in a chain while it is walked. */
typedef struct PerfgridCursor
{
	Relation index;
	PerfgridLink owner; /* the series whose chunks these are; not set in the chain of series */
	PerfgridLink link;	/* of the current record */
	PerfgridLink next;
	uint64 last_wanted; /* later serials were yielded already, or came after the start */
	union
	{
		PerfgridRecord record;
		PerfgridSeries series;
		char bytes[PERFGRID_PAGE_ROOM];
	} copy; /* of the current record */
} PerfgridCursor;

extern void perfgrid_cursor_on_series(PerfgridCursor *cursor, Relation index, PerfgridLink newest);
extern void perfgrid_cursor_on_chunks(PerfgridCursor *cursor, Relation index, PerfgridLink series,
									  PerfgridLink newest);
extern bool perfgrid_cursor_next(PerfgridCursor *cursor);

static inline const char *
perfgrid_series_names(const PerfgridSeries *series)
{
	return (const char *) (series + 1);
}

static inline Size
perfgrid_series_names_length(const PerfgridSeries *series)
{
	return series->record.used - sizeof(PerfgridSeries);
}

/* Copies a series without its names.  False if VACUUM has removed it. */
static inline bool
perfgrid_series_read(Relation index, PerfgridLink link, PerfgridSeries *series)
{
	return perfgrid_record_read(index, link, PERFGRID_SERIES, series, sizeof(*series));
}

/* Whether VACUUM has taken no entry from a series since this copy of it was made. */
extern bool perfgrid_series_is_intact(Relation index, PerfgridLink link,
									  const PerfgridSeries *earlier);

/* Where names are in the search tree, or would go. */
typedef struct PerfgridPlace
{
	PerfgridLink parent; /* not set at the root */
	int branch;
	PerfgridLink series; /* not set if there is no such series */
	PerfgridLink newest; /* the series' newest chunk */
} PerfgridPlace;

/* A caller that holds the metapage's lock passes the metapage, and any other passes NULL. */
extern PerfgridPlace perfgrid_find_series(Relation index, const PerfgridMeta *locked_meta,
										  const char *names, Size length);

#endif
