/*
 * change.h
 *		An atomic change to the structure of an index: one WAL record, of the metapage and up to
 *		three other pages.  The metapage's lock lets only one be under way at a time.
 */
#ifndef INDEX_CHANGE_H
#define INDEX_CHANGE_H

#include "access/generic_xlog.h"
#include "index/page.h"

typedef struct PerfgridChange
{
	Relation index;
	GenericXLogState *xlog; /* NULL in a build, which logs all its pages at the end */
	PerfgridMeta *meta;
	int count;
	Buffer buffers[MAX_GENERIC_XLOG_PAGES];
	Page pages[MAX_GENERIC_XLOG_PAGES];
} PerfgridChange;

/*
 * Locks the metapage, so that no link changes.  Any searching must come next: the functions below
 * keep their pages locked until the end, and a search would wait for them forever.
 */
extern void perfgrid_change_begin(PerfgridChange *change, Relation index, bool building);

/* A record to alter, which must exist. */
extern PerfgridRecord *perfgrid_change_record(PerfgridChange *change, PerfgridLink link,
											  PerfgridKind kind);

static inline PerfgridSeries *
perfgrid_change_series(PerfgridChange *change, PerfgridLink link)
{
	return (PerfgridSeries *) perfgrid_change_record(change, link, PERFGRID_SERIES);
}

/* The page that a record to alter is in. */
extern Page perfgrid_change_page(PerfgridChange *change, BlockNumber block);

/* Puts a zeroed record, of a size between the two, at the head of a chain.  Its header is filled.
 */
extern PerfgridRecord *perfgrid_change_add(PerfgridChange *change, PerfgridLink *head,
										   PerfgridKind kind, Size least, Size most);

extern void perfgrid_change_finish(PerfgridChange *change);

#endif
