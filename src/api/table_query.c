/*
 * table_query.c
 *		Reads through SPI, as the caller and with the caller's snapshot, so that the executor
 *		applies privileges, row-level security and inheritance.  Every name is qualified.
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"

#include "api/table_query.h"

struct TableQuery
{
	int nnames;
	int naxes;
	char *points_sql; /* takes the names as parameters */
	int count;
	char **names; /* series by series */
};

/* Text that parses back to the same expression under the current search path. */
static char *
deparse(Relation table, Node *expression)
{
	List *context = deparse_context_for(RelationGetRelationName(table), RelationGetRelid(table));

	return deparse_expression(expression, context, false, false);
}

/* Fills in each column as a SQL expression of the type that we read, and returns the FROM clause.
 */
static char *
describe(Relation table, const Columns *columns, bool own_index, char **expressions)
{
	Relation index = own_index ? index_open(columns->index, AccessShareLock) : NULL;
	List *computed = own_index ? RelationGetIndexExpressions(index) : NIL;
	List *predicate = own_index ? RelationGetIndexPredicate(index) : NIL;
	int value = columns->nnames + columns->naxes;
	int ncomputed = 0;

	for (int i = 0; i <= value; i++)
	{
		AttrNumber attnum = columns->attnum[i];
		const char *type = i == value ? "float8" : i < columns->nnames ? "text" : "int8";
		const char *column =
			attnum == InvalidAttrNumber
				? deparse(table, list_nth(computed, ncomputed++))
				: quote_identifier(get_attname(RelationGetRelid(table), attnum, false));

		expressions[i] = psprintf("(%s)::pg_catalog.%s", column, type);
	}
	if (own_index)
		index_close(index, NoLock);

	return psprintf("FROM %s%s WHERE (%s)", own_index ? "ONLY " : "",
					quote_qualified_identifier(get_namespace_name(RelationGetNamespace(table)),
											   RelationGetRelationName(table)),
					predicate ? deparse(table, (Node *) make_ands_explicit(predicate)) : "true");
}

static char *
series_sql(const TableQuery *query, char *const *expressions, const char *from)
{
	StringInfoData sql;

	/* The constant gives a table without names its one series. */
	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT DISTINCT ");
	for (int i = 0; i < query->nnames; i++)
		appendStringInfo(&sql, "%s, ", expressions[i]);
	appendStringInfo(&sql, "true %s", from);
	return sql.data;
}

static char *
points_sql(const TableQuery *query, char *const *expressions, const char *from)
{
	int value = query->nnames + query->naxes;
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT ");
	for (int i = query->nnames; i < value; i++)
		appendStringInfo(&sql, "%s, ", expressions[i]);
	appendStringInfo(&sql, "%s %s", expressions[value], from);
	for (int i = 0; i < query->nnames; i++)
		appendStringInfo(&sql, " AND %s OPERATOR(pg_catalog.=) $%d", expressions[i], i + 1);
	for (int i = query->nnames; i <= value; i++)
		appendStringInfo(&sql, " AND %s IS NOT NULL", expressions[i]);
	return sql.data;
}

/* Leaves SPI connected, with the rows in SPI_tuptable. */
static void
run(const char *sql, int nparameters, char *const *parameters)
{
	Oid types[INDEX_MAX_KEYS];
	Datum values[INDEX_MAX_KEYS];
	int result;

	SPI_connect();
	for (int i = 0; i < nparameters; i++)
	{
		types[i] = TEXTOID;
		values[i] = CStringGetTextDatum(parameters[i]);
	}
	result = SPI_execute_with_args(sql, nparameters, types, values, NULL, true, 0);
	if (result != SPI_OK_SELECT)
		elog(ERROR, "could not read series: %s", SPI_result_code_string(result));
}

TableQuery *
table_query_start(Relation table, const Columns *columns, bool own_index)
{
	MemoryContext caller = CurrentMemoryContext;
	TableQuery *query = palloc(sizeof(TableQuery));
	char *expressions[INDEX_MAX_KEYS];
	char *from = describe(table, columns, own_index, expressions);

	query->nnames = columns->nnames;
	query->naxes = columns->naxes;
	query->points_sql = points_sql(query, expressions, from);

	run(series_sql(query, expressions, from), 0, NULL);
	query->names = MemoryContextAlloc(caller, SPI_processed * query->nnames * sizeof(char *));
	query->count = (int) SPI_processed;
	for (int row = 0; row < query->count; row++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < query->nnames; i++)
		{
			char *name = SPI_getvalue(SPI_tuptable->vals[row], SPI_tuptable->tupdesc, i + 1);

			query->names[row * query->nnames + i] = name ? MemoryContextStrdup(caller, name) : NULL;
		}
	}
	SPI_finish();
	return query;
}

int
table_query_count(const TableQuery *query)
{
	return query->count;
}

const char *
table_query_name(const TableQuery *query, int series, int column)
{
	return query->names[series * query->nnames + column];
}

QueriedPoints
table_query_points(const TableQuery *query, int series)
{
	MemoryContext caller = CurrentMemoryContext;
	QueriedPoints points;

	run(query->points_sql, query->nnames, &query->names[series * query->nnames]);
	points.count = SPI_processed;
	points.axes = MemoryContextAllocHuge(caller, points.count * query->naxes * sizeof(int64));
	points.values = MemoryContextAllocHuge(caller, points.count * sizeof(double));
	for (size_t row = 0; row < points.count; row++)
	{
		Datum values[INDEX_MAX_KEYS];
		bool nulls[INDEX_MAX_KEYS];

		CHECK_FOR_INTERRUPTS();
		heap_deform_tuple(SPI_tuptable->vals[row], SPI_tuptable->tupdesc, values, nulls);
		for (int i = 0; i < query->naxes; i++)
			points.axes[row * query->naxes + i] = DatumGetInt64(values[i]);
		points.values[row] = DatumGetFloat8(values[query->naxes]);
	}
	SPI_finish();
	return points;
}
