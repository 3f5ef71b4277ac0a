/*
 * tables.c
 *		The columns of the tables that files are loaded into.
 */
#include "postgres.h"

#include "load/tables.h"

const LoadTable load_tables[LOAD_TABLE_COUNT] = {
	{.name = "gemm_perf",
	 .operation = "gemm",
	 .name_count = COUNT_COLUMNS(GEMM_NAMES, "op_name"),
	 .size_count = COUNT_COLUMNS(GEMM_SIZES),
	 .columns = {GEMM_NAMES, "op_name", GEMM_SIZES, "latency"}},
	{.name = "moe_perf",
	 .operation = "moe",
	 .name_count = COUNT_COLUMNS(MOE_NAMES, "op_name"),
	 .size_count = COUNT_COLUMNS(MOE_SIZES),
	 .columns = {MOE_NAMES, "op_name", MOE_SIZES, "latency"}},
};
