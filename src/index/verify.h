/*
 * verify.h
 *		The check of a whole index, against its own invariants and against its table.
 */
#ifndef INDEX_VERIFY_H
#define INDEX_VERIFY_H

#include "utils/relcache.h"

/* Raises an error on any damage.  Needs no more than AccessShareLock on both. */
extern void perfgrid_check(Relation table, Relation index);

#endif
