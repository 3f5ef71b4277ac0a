# With a warm cache, answers follow the reader's snapshot while other backends write.  Each line of
# output has gemm_latency, perfgrid_interpolate and a scan of the table, which must be equal.

setup
{
    TRUNCATE gemm_perf;
    ALTER TABLE gemm_perf SET (autovacuum_enabled = off);
    INSERT INTO gemm_perf VALUES ('fw', '1', 'NVIDIA A100-SXM4-80GB', 'gemm', 'k', 'fp8', 8, 16, 32, 1);
    CREATE VIEW point AS
        SELECT gemm_latency('NVIDIA A100-SXM4-80GB', 'fw', 'fp8', 8, 16, 32, '1') AS latency,
               perfgrid_interpolate('gemm_perf_grid', ARRAY['NVIDIA A100-SXM4-80GB', 'fw', 'fp8', '1', 'k'], ARRAY[8, 16, 32]) AS interpolated,
               (SELECT min(latency + 0) FROM gemm_perf WHERE version || kernel_source = '1k') AS scanned;
    CREATE VIEW choice AS
        SELECT asked, latency, version, kernel_source
        FROM unnest(ARRAY['A100', 'rack', 'H200']) asked, gemm_estimate(asked, 'fw', 'fp8', 8, 16, 32);
}

teardown
{
    DROP VIEW point, choice;
    DELETE FROM gpu_aliases WHERE NOT builtin;
}

session reader
setup { SET kernelperf.on_missing = quiet; }
step r_begin { BEGIN; }
step r_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS snapshot; }
step r_ask { TABLE point; }
step r_choose { TABLE choice; }
step r_call { SELECT gemm_latency('A100', 'fw', 'fp8', 8, 16, 32); }
step r_delete { SAVEPOINT s; DELETE FROM gemm_perf; }
step r_undo { ROLLBACK TO s; }
step r_declare { DECLARE older CURSOR FOR SELECT gemm_latency('A100', 'fw', 'fp8', m, 16, 32) FROM unnest(ARRAY[8, 8]) m; }
step r_fetch { FETCH older; }
step r_commit { COMMIT; }

session writer
step w_begin { BEGIN; }
step w_update { UPDATE gemm_perf SET latency = latency + 1; }
step w_hot { UPDATE gemm_perf SET op_name = op_name || '+'; }
step w_delete { DELETE FROM gemm_perf; }
step w_newer { INSERT INTO gemm_perf VALUES ('fw', '2', 'NVIDIA A100-SXM4-80GB', 'gemm', 'k', 'fp8', 8, 16, 32, 20), ('fw', '2', 'NVIDIA A100-SXM4-80GB', 'gemm', 'faster', 'fp8', 8, 16, 32, 10); }
step w_devices { INSERT INTO gemm_perf VALUES ('fw', '1', 'NVIDIA A100-PCIE-40GB', 'gemm', 'k', 'fp8', 9, 16, 32, 40), ('fw', '3', 'NVIDIA H200', 'gemm', 'k', 'fp8', 8, 16, 32, 200); }
step w_alias { INSERT INTO gpu_aliases VALUES ('rack', 'NVIDIA A100-SXM4-80GB'); }
step w_drop_newer { DELETE FROM gemm_perf WHERE version = '2'; }
step w_vacuum { VACUUM (INDEX_CLEANUP on, TRUNCATE false) gemm_perf; }
step w_truncate { TRUNCATE gemm_perf; }
step w_reindex { REINDEX INDEX gemm_perf_grid; }
step w_commit { COMMIT; }
step w_abort { ROLLBACK; }

session oldest
step o_begin { BEGIN; SELECT pg_current_xact_id() IS NOT NULL AS has_xid; }
step o_commit { COMMIT; }

session newest
step n_commit { SELECT pg_current_xact_id() IS NOT NULL AS has_xid; }

# A write counts once it commits, and never if it aborts.
permutation r_begin r_ask w_begin w_update r_ask w_abort r_ask w_begin w_update r_ask w_commit r_ask r_commit

# Of the reader's snapshot, first only xmax changes, and then only the list of running transactions.
permutation o_begin r_begin r_ask w_update r_ask w_begin w_update n_commit r_ask w_commit r_ask r_commit o_commit

# Equal snapshots, before and after ROLLBACK TO, with different rows.
permutation o_begin r_begin r_delete n_commit r_ask r_undo r_ask r_commit o_commit

# REPEATABLE READ keeps its rows through updates and VACUUM, with a cold cache and a warm one.
permutation r_repeatable w_hot w_update w_vacuum r_ask w_delete w_vacuum r_ask r_commit r_ask w_vacuum r_ask

# A cursor keeps its snapshot after a newer statement.
permutation r_begin r_declare r_fetch w_update r_call r_fetch r_call r_commit

# Versions, kernels, missing series, family names and aliases follow the snapshot too.
permutation r_choose w_begin w_newer w_alias r_choose w_commit r_choose w_drop_newer r_choose w_devices r_choose
permutation r_repeatable w_newer w_alias w_devices r_choose r_commit r_choose

# A call locks the table.  It has its snapshot by then, so like any STABLE function it finds the
# table empty if it has waited for TRUNCATE and a new load.
permutation r_call r_begin r_call w_truncate r_commit r_call
permutation r_call w_begin w_truncate w_newer r_call w_commit
permutation r_call w_begin w_update w_reindex r_call w_abort
