/*
 * overlap.c
 *		Brings the rows of each point together by a sort, which keeps to work_mem however large the
 *		file is.  Within a point they are in order of latency, with stored rows first among equals.
 */
#include "postgres.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "common/hashfn.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "port/pg_bswap.h"
#include "utils/tuplesort.h"

#include "compat.h"
#include "load/overlap.h"

#define STORED_LINE 0

/* Sorted as bytes, so its numbers are big-endian.  Positive doubles sort as their bits do. */
typedef struct Entry
{
	int32 varlena_header;
	LoadPoint point;
	uint32 padding;
	uint64 latency;
	uint32 line; /* a file is too small to overflow it */
	uint32 row;
} Entry;

/* A hash of the point leads, so that nearly every comparison is of two integers. */
enum
{
	SORT_HASH,
	SORT_ENTRY,
	SORT_COLUMNS
};

struct Comparison
{
	Tuplesortstate *sort;
	TupleTableSlot *slot;
	uint32 row_count;
};

/* What has been seen of the current point. */
typedef struct Group
{
	LoadPoint point;
	int64 rows;
	int64 new_rows;
	Conflict first_new; /* its stored_latency is the last stored one seen, or 0 */
} Group;

Comparison *
comparison_begin(void)
{
	Comparison *comparison = palloc0(sizeof(Comparison));
	TupleDesc columns = CreateTemplateTupleDesc(SORT_COLUMNS);
	AttrNumber numbers[] = {SORT_HASH + 1, SORT_ENTRY + 1};
	Oid operators[] = {Int4LessOperator, ByteaLessOperator};
	Oid collations[] = {InvalidOid, InvalidOid};
	bool nulls_first[] = {false, false};

	TupleDescInitEntry(columns, SORT_HASH + 1, "hash", INT4OID, -1, 0);
	TupleDescInitEntry(columns, SORT_ENTRY + 1, "entry", BYTEAOID, -1, 0);
	comparison->slot = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	comparison->sort = tuplesort_begin_heap(columns, SORT_COLUMNS, numbers, operators, collations,
											nulls_first, work_mem, NULL, TUPLESORT_NONE);
	return comparison;
}

static void
add_entry(Comparison *comparison, const LoadPoint *point, double latency, int64 line)
{
	TupleTableSlot *slot = comparison->slot;
	Entry entry = {.point = *point, .line = pg_hton32(line), .row = comparison->row_count};

	SET_VARSIZE(&entry, sizeof(entry));
	memcpy(&entry.latency, &latency, sizeof(latency));
	entry.latency = pg_hton64(entry.latency);

	ExecClearTuple(slot);
	slot->tts_values[SORT_HASH] =
		Int32GetDatum((int32) hash_bytes((const unsigned char *) point, sizeof(*point)));
	slot->tts_values[SORT_ENTRY] = PointerGetDatum(&entry);
	slot->tts_isnull[SORT_HASH] = slot->tts_isnull[SORT_ENTRY] = false;
	tuplesort_puttupleslot(comparison->sort, ExecStoreVirtualTuple(slot));
}

void
comparison_add_row(Comparison *comparison, const LoadPoint *point, const Row *row)
{
	add_entry(comparison, point, row->latency, row->line);
	comparison->row_count++;
}

void
comparison_add_stored(Comparison *comparison, const LoadPoint *point, double latency)
{
	add_entry(comparison, point, latency, STORED_LINE);
}

static void
close_group(Overlap *overlap, const Group *group)
{
	overlap->repeats += Max(group->rows - 1, 0);
	if (group->new_rows == 0 || group->first_new.stored_latency == 0)
		return;
	if (overlap->conflict_count == 0 || group->first_new.line < overlap->first_conflict.line)
		overlap->first_conflict = group->first_new;
	overlap->conflict_count += group->new_rows;
}

static void
add_to_group(const Comparison *comparison, Overlap *overlap, Group *group, const Entry *entry)
{
	uint64 bits = pg_ntoh64(entry->latency);
	int64 line = pg_ntoh32(entry->line);
	double latency;

	memcpy(&latency, &bits, sizeof(latency));
	if (line == STORED_LINE)
	{
		group->first_new.stored_latency = latency;
		return;
	}
	group->rows++;
	if (latency == group->first_new.stored_latency)
	{
		if (overlap->is_stored == NULL)
			overlap->is_stored = palloc0(comparison->row_count * sizeof(bool));
		overlap->is_stored[entry->row] = true;
		overlap->stored_count++;
	}
	else if (group->new_rows++ == 0 || line < group->first_new.line)
	{
		group->first_new.line = line;
		group->first_new.latency = latency;
	}
}

Overlap
comparison_finish(Comparison *comparison)
{
	TupleTableSlot *slot =
		MakeSingleTupleTableSlot(comparison->slot->tts_tupleDescriptor, &TTSOpsMinimalTuple);
	Overlap overlap = {0};
	Group group = {0};

	tuplesort_performsort(comparison->sort);
	while (tuplesort_gettupleslot(comparison->sort, true, false, slot, NULL))
	{
		Entry entry;
		bool is_null;
		const char *bytes = DatumGetPointer(slot_getattr(slot, SORT_ENTRY + 1, &is_null));

		CHECK_FOR_INTERRUPTS();
		memcpy((char *) &entry + VARHDRSZ, VARDATA_ANY(bytes), sizeof(entry) - VARHDRSZ);
		if (memcmp(&entry.point, &group.point, sizeof(LoadPoint)) != 0)
		{
			close_group(&overlap, &group);
			group = (Group){.point = entry.point};
		}
		add_to_group(comparison, &overlap, &group, &entry);
	}
	close_group(&overlap, &group);

	ExecDropSingleTupleTableSlot(slot);
	ExecDropSingleTupleTableSlot(comparison->slot);
	tuplesort_end(comparison->sort);
	return overlap;
}
