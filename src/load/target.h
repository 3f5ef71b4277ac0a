/*
 * target.h
 *		The table that a file is loaded into.  Its rows are read and written by plain SQL, as the
 *		caller, so that privileges, policies, triggers and indexes all apply.  SPI is connected.
 */
#ifndef LOAD_TARGET_H
#define LOAD_TARGET_H

#include "utils/relcache.h"
#include "utils/tuplestore.h"

#include "load/overlap.h"

typedef struct Target
{
	const LoadTable *table;
	Relation relation;
	const char *name; /* qualified and quoted */
} Target;

extern Target target_open(const LoadTable *table, Oid schema);
extern void target_close(Target *target);

/*
 * Keeps other loads of the file's runs out until the transaction ends, and returns the StoredRuns
 * that may have rows.  Raises a serialization failure if the snapshot is too old to show them all.
 */
extern List *target_claim_runs(const Target *target, Vocabulary *vocabulary);

/* Each returns a number of rows. */
extern int64 target_compare_run(const Target *target, const StoredRun *stored,
								const Vocabulary *vocabulary, Comparison *comparison);
extern int64 target_delete_run(const Target *target, const StoredRun *stored);
extern int64 target_insert(const Target *target, Tuplestorestate *rows);

/* The columns of the rows that target_insert takes. */
extern TupleDesc target_row_type(const LoadTable *table);

#endif
