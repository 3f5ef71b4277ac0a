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

/* Brings in a page that has the room: the preferred one if it can, which may be 0 for none. */
extern BlockNumber perfgrid_change_find_room(PerfgridChange *change, BlockNumber preferred,
											 Size size);

/* Puts a zeroed record at the head of a chain.  It reserves the size, or the rest of the page. */
extern PerfgridRecord *perfgrid_change_add(PerfgridChange *change, PerfgridLink *head,
										   PerfgridKind kind, BlockNumber block, Size size);

/* Moves the head of a chain out of a page that it has to itself, to the record before if it can. */
extern void perfgrid_change_move(PerfgridChange *change, PerfgridLink *head, PerfgridKind kind);

extern void perfgrid_change_finish(PerfgridChange *change);

#endif
