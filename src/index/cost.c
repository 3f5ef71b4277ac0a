/*
 * cost.c
 *		Tells the planner what a scan costs: finding the series, then reading all their entries.
 *		Conditions on axes spare visits to the table, but none of the index.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "index/method.h"
#include "index/page.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/selfuncs.h"

/* Reading a series locks a page and walks it: about 200 ns, or as long as ten simple operators. */
#define OPERATORS_PER_SERIES 10

static bool
is_name(const IndexOptInfo *index, int column)
{
	return index->opcintype[column] == TEXTOID;
}

static bool
fixes_name(const IndexClause *clause)
{
	const Expr *test = linitial_node(RestrictInfo, clause->indexquals)->clause;

	return !IsA(test, NullTest) || ((const NullTest *) test)->nulltesttype == IS_NULL;
}

/* How many series a scan looks at to find those that it wants. */
static double
series_examined(const IndexOptInfo *index, List *name_clauses)
{
	bool fixed[INDEX_MAX_KEYS] = {0};
	double count = 1;
	ListCell *cell;

	if (!index->hypothetical)
	{
		Relation relation = index_open(index->indexoid, NoLock);
		PerfgridMeta meta = perfgrid_meta_read(relation);

		index_close(relation, NoLock);
		count = Max(1, (double) (meta.series_added - meta.series_removed));
	}
	foreach (cell, name_clauses)
	{
		const IndexClause *clause = lfirst_node(IndexClause, cell);

		fixed[clause->indexcol] |= fixes_name(clause);
	}
	for (int column = 0; column < index->nkeycolumns; column++)
		if (is_name(index, column) && !fixed[column])
			return count;
	return 1 + log2(count) / PERFGRID_BRANCH_BITS;
}

void
perfgrid_estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
					   Cost *total_cost, Selectivity *selectivity, double *correlation,
					   double *pages)
{
	const IndexOptInfo *index = path->indexinfo;
	IndexPath by_names = *path;
	GenericCosts names_only = {0};
	GenericCosts costs = {0};
	ListCell *cell;

	by_names.indexclauses = NIL;
	foreach (cell, path->indexclauses)
		if (is_name(index, lfirst_node(IndexClause, cell)->indexcol))
			by_names.indexclauses = lappend(by_names.indexclauses, lfirst(cell));
	genericcostestimate(root, &by_names, loop_count, &names_only);

	costs.numIndexTuples = names_only.numIndexTuples;
	genericcostestimate(root, path, loop_count, &costs);
	costs.indexTotalCost += costs.num_sa_scans * series_examined(index, by_names.indexclauses) *
							OPERATORS_PER_SERIES * cpu_operator_cost;

	/* An index-only scan visits the table for each row all the same; see perfgrid_scan_next(). */
	if (path->path.pathtype == T_IndexOnlyScan)
		costs.indexTotalCost +=
			random_page_cost * index_pages_fetched(costs.indexSelectivity * index->rel->tuples,
												   index->rel->pages, index->pages, root);

	*startup_cost = costs.indexStartupCost;
	*total_cost = costs.indexTotalCost;
	*selectivity = costs.indexSelectivity;
	*correlation = costs.indexCorrelation;
	*pages = costs.numIndexPages;
}
