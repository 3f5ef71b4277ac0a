/*
 * header.h
 *		Finds a file's header, and tells from it which table the file holds and how to split it.
 */
#ifndef LOAD_HEADER_H
#define LOAD_HEADER_H

#include "load/fields.h"
#include "load/tables.h"

typedef struct Header
{
	const LoadTable *table; /* the one that it fits best */
	int64 line;
	char delimiter;
	int field_count;
	int found;				/* how many of the table's columns it has */
	int field[MAX_COLUMNS]; /* where each of them is, or -1 */
	int repeated;			/* a column that it has twice, or -1 */
} Header;

/* Why a file is none of ours: no fault in a folder, which holds other files too. */
typedef struct Mismatch
{
	char reason[400];
	const char *hint;
} Mismatch;

/*
 * Reads up to and including the header, which it leaves in fields.  Refuses a file that is meant to
 * be one of our tables and lacks a column; returns false for any other file without our header.
 */
extern bool header_find(Header *header, Lines *lines, Fields *fields, Mismatch *mismatch);

/* If the current line is a header too, it replaces the last one and is left in fields. */
extern bool header_renew(Header *header, Lines *lines, Fields *fields);

/* The delimiter that a line such as "sep=;" announces, or '\0'. */
extern char header_announced_delimiter(const char *line);

extern void mismatch_of_operation(Mismatch *mismatch, const char *operation);

#endif
