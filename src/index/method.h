/*
 * method.h
 *		The callbacks of the perfgrid access method, and what its files share besides.
 */
#ifndef INDEX_METHOD_H
#define INDEX_METHOD_H

#include "access/amapi.h"
#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

/* build.c */
extern IndexBuildResult *perfgrid_build(Relation table, Relation index, IndexInfo *info);
extern void perfgrid_build_empty(Relation index);

/* insert.c */
extern bool perfgrid_insert(Relation index, Datum *values, bool *isnull, ItemPointer tid,
							Relation table, IndexUniqueCheck unique, bool unchanged,
							IndexInfo *info);
extern void perfgrid_add_in_build(Relation index, const char *names, Size names_length,
								  const char *entries, Size length);

/* scan.c */
extern IndexScanDesc perfgrid_scan_begin(Relation index, int key_count, int order_count);
extern void perfgrid_scan_restart(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
								  int order_count);
extern bool perfgrid_scan_next(IndexScanDesc scan, ScanDirection direction);
extern int64 perfgrid_scan_bitmap(IndexScanDesc scan, TIDBitmap *bitmap);
extern void perfgrid_scan_end(IndexScanDesc scan);

/* vacuum.c */
extern IndexBulkDeleteResult *perfgrid_bulk_delete(IndexVacuumInfo *info,
												   IndexBulkDeleteResult *stats,
												   IndexBulkDeleteCallback is_dead, void *state);
extern IndexBulkDeleteResult *perfgrid_vacuum_cleanup(IndexVacuumInfo *info,
													  IndexBulkDeleteResult *stats);

/* cost.c */
extern void perfgrid_estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count,
								   Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
								   double *correlation, double *pages);

/* validate.c */
extern bool perfgrid_validate_class(Oid class_id);
extern void perfgrid_check_definition(Relation table, Relation index);

#endif
