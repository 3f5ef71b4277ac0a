/*
 * search.c
 *		Walks chains and the search tree.  A link changes in the step that kills or moves its
 *		record, so one that leads nowhere is stale or, if a fresh start meets it again, damaged.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "index/search.h"
#include "miscadmin.h"

static void
note_dangling(Relation index, PerfgridLink link, PerfgridLink *dangling)
{
	if (memcmp(&link, dangling, sizeof(link)) == 0)
		perfgrid_damaged(index, link.block, "A record that a link leads to is missing.");
	*dangling = link;
}

void
perfgrid_cursor_on_chunks(PerfgridCursor *cursor, Relation index, PerfgridLink series,
						  PerfgridLink newest)
{
	cursor->index = index;
	cursor->owner = series;
	cursor->next = newest;
	cursor->last_wanted = perfgrid_link_serial(newest);
}

void
perfgrid_cursor_on_series(PerfgridCursor *cursor, Relation index, PerfgridLink newest)
{
	perfgrid_cursor_on_chunks(cursor, index, (PerfgridLink){0}, newest);
}

static PerfgridLink
head_of_chain(const PerfgridCursor *cursor)
{
	PerfgridSeries series;

	if (!perfgrid_link_is_set(cursor->owner))
		return perfgrid_meta_read(cursor->index).newest;
	if (perfgrid_series_read(cursor->index, cursor->owner, &series))
		return series.newest;
	return (PerfgridLink){0};
}

bool
perfgrid_cursor_next(PerfgridCursor *cursor)
{
	PerfgridKind kind = perfgrid_link_is_set(cursor->owner) ? PERFGRID_CHUNK : PERFGRID_SERIES;
	PerfgridLink dangling = {0};

	while (perfgrid_link_is_set(cursor->next))
	{
		CHECK_FOR_INTERRUPTS();
		cursor->link = cursor->next;
		if (!perfgrid_record_read(cursor->index, cursor->link, kind, &cursor->copy,
								  sizeof(cursor->copy)))
		{
			note_dangling(cursor->index, cursor->link, &dangling);
			cursor->next = head_of_chain(cursor);
			continue;
		}
		cursor->next = cursor->copy.record.older;
		if (perfgrid_link_serial(cursor->link) <= cursor->last_wanted)
		{
			cursor->last_wanted = perfgrid_link_serial(cursor->link) - 1;
			return true;
		}
	}
	return false;
}

bool
perfgrid_series_is_intact(Relation index, PerfgridLink link, const PerfgridSeries *earlier)
{
	PerfgridSeries now;

	return perfgrid_series_read(index, link, &now) &&
		   perfgrid_serial_get(now.removals) == perfgrid_serial_get(earlier->removals);
}

/* False if the link in place->series leads nowhere. */
static bool
descend(Relation index, PerfgridLink root, const char *names, Size length, PerfgridPlace *place)
{
	uint64 hash = hash_bytes_extended((const unsigned char *) names, (int) length, 0);
	struct
	{
		PerfgridSeries series;
		char names[PERFGRID_MAX_NAMES];
	} node;

	*place = (PerfgridPlace){.series = root};
	while (perfgrid_link_is_set(place->series))
	{
		if (perfgrid_link_serial(place->series) <= perfgrid_link_serial(place->parent))
			perfgrid_damaged(index, place->parent.block, "A series is not older than its child.");
		if (!perfgrid_record_read(index, place->series, PERFGRID_SERIES, &node, sizeof(node)))
			return false;
		if (perfgrid_series_names_length(&node.series) == length &&
			memcmp(node.names, names, length) == 0)
		{
			place->newest = node.series.newest;
			break;
		}
		place->parent = place->series;
		place->branch = (int) (hash % PERFGRID_BRANCHES);
		place->series = node.series.children[place->branch];
		hash = (hash >> PERFGRID_BRANCH_BITS) | (hash << (64 - PERFGRID_BRANCH_BITS));
	}
	return true;
}

PerfgridPlace
perfgrid_find_series(Relation index, const PerfgridMeta *locked_meta, const char *names,
					 Size length)
{
	PerfgridLink dangling = {0};

	for (;;)
	{
		PerfgridLink root = locked_meta ? locked_meta->root : perfgrid_meta_read(index).root;
		PerfgridPlace place;

		if (descend(index, root, names, length, &place))
			return place;
		note_dangling(index, place.series, &dangling);
		CHECK_FOR_INTERRUPTS();
	}
}
