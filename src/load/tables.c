/*
 * tables.c
 *		The columns of the tables that files are loaded into.
 */
#include "postgres.h"

#include "load/tables.h"

const LoadTable load_tables[LOAD_TABLE_COUNT] = {
	{.name = "gemm_perf",
	 .operation = "gemm",
	 .name_count = 6,
	 .size_count = 3,
	 .columns = {"device", "framework", "version", "op_name", "kernel_source", "gemm_dtype", "m",
				 "n", "k", "latency"}},
	{.name = "moe_perf",
	 .operation = "moe",
	 .name_count = 7,
	 .size_count = 7,
	 .columns = {"device", "framework", "version", "op_name", "kernel_source", "moe_dtype",
				 "distribution", "num_tokens", "hidden_size", "inter_size", "topk", "num_experts",
				 "moe_tp_size", "moe_ep_size", "latency"}},
};
