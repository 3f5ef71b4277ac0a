/*
 * reader.c
 *		Drives the file reader from libFuzzer.  Whatever the bytes, the reader must refuse them or
 *		give rows that the tables accept, and give the same rows again from their clean CSV.
 */
#include "postgres.h"

#include <math.h>
#include <setjmp.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "load/reader.h"

#define REQUIRE(condition) ((condition) ? (void) 0 : fail(#condition))

struct Input
{
	const char *bytes;
	size_t size;
};

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static jmp_buf refused;

static void
fail(const char *condition)
{
	fprintf(stderr, "does not hold: %s\n", condition);
	abort();
}

size_t
input_read(const Input *input, int64 offset, char *buffer, size_t size)
{
	REQUIRE(offset >= 0 && offset <= input->size);
	size = Min(size, input->size - offset);
	memcpy(buffer, input->bytes + offset, size);
	return size;
}

void
input_refuse(const Input *input, int64 line, int sqlstate, const char *hint, const char *format,
			 ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	REQUIRE(vsnprintf(message, sizeof(message), format, arguments) < sizeof(message));
	va_end(arguments);
	REQUIRE(line >= 1);
	longjmp(refused, sqlstate);
}

static void
write_row(StringInfo csv, const LoadTable *table, const Row *row)
{
	for (int i = 0; i < table->name_count; i++)
	{
		int length = (int) strlen(row->names[i]);

		REQUIRE(length > 0 && pg_encoding_verifymbstr(PG_UTF8, row->names[i], length) == length);
		appendStringInfoChar(csv, '"');
		for (const char *c = row->names[i]; *c != '\0'; c++)
			appendBinaryStringInfo(csv, *c == '"' ? "\"\"" : c, *c == '"' ? 2 : 1);
		appendStringInfoString(csv, "\",");
	}
	for (int i = 0; i < table->size_count; i++)
	{
		REQUIRE(row->sizes[i] >= (i == 0 ? 0 : 1));
		appendStringInfo(csv, "%d,", row->sizes[i]);
	}
	REQUIRE(row->latency > 0 && isfinite(row->latency));
	appendStringInfo(csv, "%.17g\n", row->latency);
}

/* Writes the rows of the bytes as clean CSV.  Returns 0, or the SQLSTATE of their refusal. */
static int
clean(const char *bytes, size_t size, StringInfo csv)
{
	static Reader reader;
	const Input input = {bytes, size};
	const LoadTable *table;
	Row row;

	switch (setjmp(refused))
	{
		case 0:
			break;
		case ERRCODE_PROGRAM_LIMIT_EXCEEDED:
			return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
		default:
			return ERRCODE_DATA_EXCEPTION;
	}
	if (!reader_open(&reader, &input))
	{
		REQUIRE(strlen(reader.mismatch.reason) > 0);
		return ERRCODE_WRONG_OBJECT_TYPE;
	}
	table = reader.header.table;
	for (int i = 0; i <= latency_column(table); i++)
		appendStringInfo(csv, "%s%c", table->columns[i], i < latency_column(table) ? ',' : '\n');
	while (reader_next(&reader, &row))
		write_row(csv, table, &row);
	return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	StringInfoData once;
	StringInfoData twice;

	initStringInfo(&once);
	initStringInfo(&twice);
	if (clean((const char *) data, size, &once) == 0)
	{
		int outcome = clean(once.data, once.len, &twice);

		/* Quotes can take a line past the limit. */
		REQUIRE(outcome == ERRCODE_PROGRAM_LIMIT_EXCEEDED ||
				(outcome == 0 && strcmp(once.data, twice.data) == 0));
	}
	pfree(once.data);
	pfree(twice.data);
	return 0;
}
