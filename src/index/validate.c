/*
 * validate.c
 *		Says which operator classes and index definitions perfgrid can serve.  Scans compare bytes
 *		and integers themselves, so each operator must be the built-in one that does the same.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/htup_details.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_opclass.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "index/row.h"
#include "index/method.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

static bool
is_integer_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

static bool
report_class(const FormData_pg_opclass *class, const char *problem)
{
	ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("perfgrid operator class \"%s\" %s", NameStr(class->opcname), problem));
	return false;
}

static bool
operator_is_built_in(const FormData_pg_amop *member)
{
	bool on_text = member->amoplefttype == TEXTOID;

	if (member->amoppurpose != AMOP_SEARCH ||
		(on_text && member->amopstrategy != BTEqualStrategyNumber))
		return false;
	return member->amopopr ==
		   get_opfamily_member(on_text ? TEXT_BTREE_FAM_OID : INTEGER_BTREE_FAM_OID,
							   member->amoplefttype, member->amoprighttype, member->amopstrategy);
}

static bool
validate_family(const FormData_pg_opclass *class)
{
	CatCList *operators = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(class->opcfamily));
	CatCList *functions = SearchSysCacheList1(AMPROCNUM, ObjectIdGetDatum(class->opcfamily));
	int missing = class->opcintype == TEXTOID ? 1 : BTMaxStrategyNumber;
	bool valid = true;

	for (int i = 0; i < operators->n_members; i++)
	{
		Form_pg_amop member = (Form_pg_amop) GETSTRUCT(&operators->members[i]->tuple);

		if (!operator_is_built_in(member) ||
			(member->amoplefttype == TEXTOID) != (member->amoprighttype == TEXTOID))
			valid = report_class(class,
								 psprintf("cannot have operator %s as strategy %d",
										  format_operator(member->amopopr), member->amopstrategy));
		else if (member->amoplefttype == class->opcintype &&
				 member->amoprighttype == class->opcintype)
			missing--;
	}
	if (missing > 0)
		valid = report_class(class, "is missing operators");
	if (functions->n_members > 0)
		valid = report_class(class, "cannot have support functions");
	ReleaseCatCacheList(functions);
	ReleaseCatCacheList(operators);
	return valid;
}

bool
perfgrid_validate_class(Oid class_id)
{
	HeapTuple tuple = SearchSysCache1(CLAOID, ObjectIdGetDatum(class_id));
	Form_pg_opclass class;
	bool valid;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for operator class %u", class_id);
	class = (Form_pg_opclass) GETSTRUCT(tuple);
	if (class->opcintype == TEXTOID || is_integer_type(class->opcintype))
		valid = validate_family(class);
	else
		valid = report_class(class, "is not for text, smallint, integer or bigint");
	ReleaseSysCache(tuple);
	return valid;
}

static void
refuse(Relation index, const char *reason)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot build perfgrid index \"%s\"", RelationGetRelationName(index)),
			errdetail("%s", reason),
			errhint("Use (text columns, integer columns) INCLUDE (float8 column)."));
}

static void
check_key_column(Relation index, int column)
{
	const char *name = NameStr(TupleDescAttr(RelationGetDescr(index), column)->attname);
	Oid collation = index->rd_indcollation[column];

	if (!perfgrid_validate_class(get_index_column_opclass(RelationGetRelid(index), column + 1)))
		refuse(index, psprintf("The operator class of column \"%s\" is not valid.", name));
	if (index->rd_opcintype[column] == TEXTOID && column >= perfgrid_name_count(index))
		refuse(index, psprintf("Text column \"%s\" comes after an integer column.", name));
	if (OidIsValid(collation) && !get_collation_isdeterministic(collation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("perfgrid does not support nondeterministic collations"),
				errdetail("Column \"%s\" has one.", name),
				errhint("Index the column with COLLATE \"C\"."));
}

void
perfgrid_check_definition(Relation table, Relation index)
{
	int key_count = IndexRelationGetNumberOfKeyAttributes(index);

	if (table->rd_tableam != GetHeapamTableAmRoutine())
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("perfgrid supports only tables of the heap access method"));
	for (int column = 0; column < key_count; column++)
		check_key_column(index, column);
	if (IndexRelationGetNumberOfAttributes(index) != key_count + 1 ||
		getBaseType(TupleDescAttr(RelationGetDescr(index), key_count)->atttypid) != FLOAT8OID)
		refuse(index, "It must include exactly one column, of type double precision.");
}
