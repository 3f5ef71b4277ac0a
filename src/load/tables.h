/*
 * tables.h
 *		The columns of the tables that files are loaded into.
 */
#ifndef LOAD_TABLES_H
#define LOAD_TABLES_H

/* The names of a row.  The first three name its run; a table may lack the last. */
typedef enum NameColumn
{
	NAME_DEVICE,
	NAME_FRAMEWORK,
	NAME_VERSION,
	NAME_OPERATION,
	NAME_KERNEL,
	NAME_DTYPE,
	NAME_DISTRIBUTION
} NameColumn;

#define RUN_NAMES (NAME_VERSION + 1)
#define MAX_NAMES (NAME_DISTRIBUTION + 1)
#define MAX_SIZES 7
#define MAX_COLUMNS (MAX_NAMES + MAX_SIZES + 1)

typedef struct LoadTable
{
	const char *name;
	const char *operation; /* what op_name holds */
	int name_count;
	int size_count;
	const char *columns[MAX_COLUMNS]; /* the names, the sizes with tokens first, then latency */
} LoadTable;

#define LOAD_TABLE_COUNT 2
extern const LoadTable load_tables[LOAD_TABLE_COUNT];

static inline int
latency_column(const LoadTable *table)
{
	return table->name_count + table->size_count;
}

#endif
