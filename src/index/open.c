/*
 * open.c
 *		Opens the index that a SQL function's caller has named, or says why it is none of ours.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/table.h"
#include "catalog/index.h"
#include "index/visible.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

static void
refuse_relation(Oid id)
{
	const char *name = get_rel_name(id);

	if (name == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", id));
	if (get_rel_relkind(id) == RELKIND_PARTITIONED_INDEX)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is a partitioned index", name),
				errhint("Name the index of each partition; pg_partition_tree() lists them."));
	ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("\"%s\" is not a perfgrid index", name));
}

Relation
perfgrid_open(Oid index_id, Relation *table)
{
	Oid table_id = IndexGetRelation(index_id, true);
	Relation index;

	*table = OidIsValid(table_id) ? try_table_open(table_id, AccessShareLock) : NULL;
	index = *table ? try_relation_open(index_id, AccessShareLock) : NULL;
	if (index == NULL || !is_perfgrid_index(index) || index->rd_index->indrelid != table_id)
		refuse_relation(index_id);
	return index;
}
