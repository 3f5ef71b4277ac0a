/*
 * read_stamp.h
 *		Tells cheaply whether reading a table again would give the rows that it gave before.
 */
#ifndef API_READ_STAMP_H
#define API_READ_STAMP_H

#include "miscadmin.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

/* A zeroed stamp never holds. */
typedef struct ReadStamp
{
	uint64 epoch;
	Oid user;
	TransactionId xmax;
	uint32 xcnt;
	int32 subxcnt;
	CommandId curcid;
	Oid written_table; /* the table, if this transaction may be writing it */
	int64 writes;	   /* rows of it written so far */
} ReadStamp;

/* Moves whenever equal snapshots may no longer mean equal rows or equal rights. */
extern uint64 read_epoch;

/* Moves whenever the definition of any relation may have changed. */
extern uint64 definition_epoch;

extern void read_stamp_init(void);

/* Stamps a read with the active snapshot.  Call it once the table is locked, before reading. */
extern void read_stamp_take(ReadStamp *stamp, Relation table);

extern bool read_stamp_no_own_writes(const ReadStamp *stamp);

/*
 * Within a transaction, the transactions running below a given xmax can only become fewer, so two
 * snapshots with equal xmax and counts have equal contents.  A standby counts all in subxcnt.
 */
static inline bool
read_stamp_same_view(const ReadStamp *stamp)
{
	Snapshot snapshot = GetActiveSnapshot();

	return stamp->epoch == read_epoch && stamp->xmax == snapshot->xmax &&
		   stamp->xcnt == snapshot->xcnt && stamp->subxcnt == snapshot->subxcnt &&
		   stamp->curcid == snapshot->curcid && stamp->user == GetUserId();
}

static inline bool
read_stamp_holds(const ReadStamp *stamp)
{
	return read_stamp_same_view(stamp) &&
		   (!OidIsValid(stamp->written_table) || read_stamp_no_own_writes(stamp));
}

#endif
