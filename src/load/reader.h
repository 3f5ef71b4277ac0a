/*
 * reader.h
 *		Reads a benchmark file as checked rows, in a fixed amount of memory.
 *
 * The reader is reader.c, header.c, fields.c, numbers.c, lines.c and tables.c.  It needs nothing of
 * the server but what input.h declares, so that a fuzzer can drive it.
 */
#ifndef LOAD_READER_H
#define LOAD_READER_H

#include "load/header.h"

/* Ignored columns past this many are ignored without being named. */
#define MAX_IGNORED_COLUMNS 64

typedef struct Row
{
	int64 line;
	const char *names[MAX_NAMES]; /* valid UTF-8, until the next row is read */
	int32 sizes[MAX_SIZES];
	double latency;
} Row;

typedef struct Reader
{
	Header header;
	Mismatch mismatch;
	int ignored_count;
	char ignored[MAX_IGNORED_COLUMNS][NAMEDATALEN]; /* may be any bytes */

	/* The rest is private. */
	char mark;
	int64 line; /* where the record in fields began */
	Lines lines;
	Fields fields;
} Reader;

/* Returns false, with the reason in mismatch, if the input is not one of our tables. */
extern bool reader_open(Reader *reader, const Input *input);
extern bool reader_next(Reader *reader, Row *row);

#endif
