/*
 * build.c
 *		Builds an index in one pass over the table, with no sort.  Entries gather in memory by
 *		series, and are written out a page at a time, or all together when memory runs out.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xloginsert.h"
#include "common/hashfn.h"
#include "index/row.h"
#include "index/method.h"
#include "miscadmin.h"
#include "utils/memutils.h"

/*
 * Batches are written out when they take a third of maintenance_work_mem, since the next row can
 * make the hash table grow to twice its size while the old one still exists.
 */
#define MEMORY_SHARE 3

typedef struct BatchKey
{
	const char *names;
	Size length;
} BatchKey;

/* The entries of one series that wait to be written. */
typedef struct Batch
{
	BatchKey key;
	char *entries;
	uint16 length;
	uint16 capacity;
	char status; /* for simplehash */
} Batch;

#define SH_PREFIX batches
#define SH_ELEMENT_TYPE Batch
#define SH_KEY_TYPE BatchKey
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key).names, (int) (key).length)
#define SH_EQUAL(table, a, b)                                                                      \
	((a).length == (b).length && memcmp((a).names, (b).names, (a).length) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

typedef struct Build
{
	Relation index;
	MemoryContext context; /* holds the batches */
	batches_hash *batches;
	double entry_count;
} Build;

static void
write_metapage(Relation index, ForkNumber fork)
{
	Buffer buffer = ReadBufferExtended(index, fork, P_NEW, RBM_NORMAL, NULL);
	PGAlignedBlock image;

	perfgrid_meta_init(image.data, index);
	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	START_CRIT_SECTION();
	memcpy(BufferGetPage(buffer), image.data, BLCKSZ);
	MarkBufferDirty(buffer);
	if (fork == INIT_FORKNUM)
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

static void
write_batch(const Build *build, Batch *batch)
{
	CHECK_FOR_INTERRUPTS();
	perfgrid_add_in_build(build->index, batch->key.names, batch->key.length, batch->entries,
						  batch->length);
	batch->length = 0;
}

static void
write_all_batches(Build *build)
{
	batches_iterator iterator;
	Batch *batch;

	if (build->batches == NULL)
		return;
	batches_start_iterate(build->batches, &iterator);
	while ((batch = batches_iterate(build->batches, &iterator)) != NULL)
		write_batch(build, batch);
	MemoryContextReset(build->context);
	build->batches = NULL;
}

static Batch *
batch_of_row(Build *build, const PerfgridRow *row)
{
	Batch *batch;
	bool found;

	if (build->batches == NULL)
		build->batches = batches_create(build->context, 0, NULL);
	batch = batches_insert(build->batches, (BatchKey){row->names.bytes, row->names.length}, &found);
	if (!found)
	{
		batch->key.names = memcpy(MemoryContextAlloc(build->context, row->names.length),
								  row->names.bytes, row->names.length);
		batch->length = 0;
		batch->capacity = pg_nextpower2_32(row->entry_length);
		batch->entries = MemoryContextAlloc(build->context, batch->capacity);
	}
	return batch;
}

static void
gather_row(Relation index, ItemPointer tid, Datum *values, bool *isnull, bool alive, void *state)
{
	Build *build = state;
	PerfgridRow row;
	Batch *batch;

	perfgrid_row_pack(&row, index, tid, values, isnull);
	batch = batch_of_row(build, &row);
	if (batch->length + row.entry_length > PERFGRID_PAGE_ROOM - sizeof(PerfgridRecord))
		write_batch(build, batch);
	if (batch->length + row.entry_length > batch->capacity)
	{
		batch->capacity = pg_nextpower2_32(batch->length + row.entry_length);
		batch->entries = repalloc(batch->entries, batch->capacity);
	}
	memcpy(batch->entries + batch->length, row.entry, row.entry_length);
	batch->length += row.entry_length;
	build->entry_count++;

	if (MemoryContextMemAllocated(build->context, false) >
		(Size) maintenance_work_mem * 1024 / MEMORY_SHARE)
		write_all_batches(build);
}

IndexBuildResult *
perfgrid_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	Build build = {.index = index};

	perfgrid_check_definition(table, index);
	if (RelationGetNumberOfBlocks(index) != 0)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	write_metapage(index, MAIN_FORKNUM);

	build.context =
		AllocSetContextCreate(CurrentMemoryContext, "perfgrid build", ALLOCSET_DEFAULT_SIZES);
	result->heap_tuples =
		table_index_build_scan(table, index, info, true, true, gather_row, &build, NULL);
	result->index_tuples = build.entry_count;
	write_all_batches(&build);
	MemoryContextDelete(build.context);

	if (RelationNeedsWAL(index))
		log_newpage_range(index, MAIN_FORKNUM, 0, RelationGetNumberOfBlocks(index), true);
	return result;
}

void
perfgrid_build_empty(Relation index)
{
	write_metapage(index, INIT_FORKNUM);
}
