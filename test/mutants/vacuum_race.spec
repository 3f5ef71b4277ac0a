# VACUUM removes an aborted row, and marks its block all-visible, after a call has read the row's
# entry and before it looks at the visibility map.  Needs the pauses that test/mutants/run puts there.

setup
{
    TRUNCATE gemm_perf;
    ALTER TABLE gemm_perf SET (autovacuum_enabled = off);
    INSERT INTO gemm_perf VALUES ('fw', '1', 'gpu', 'gemm', 'k', 'fp8', 8, 16, 32, 2);
}

session reader
step ask { SELECT gemm_latency('gpu', 'fw', 'fp8', 8, 16, 32); }
step list { SELECT version FROM kernelperf_runs('gemm', 'other', 'fw'); }

session writer
step abort_row { BEGIN; INSERT INTO gemm_perf VALUES ('fw', '1', 'gpu', 'gemm', 'k', 'fp8', 8, 16, 32, 1); ROLLBACK; }
step abort_series { BEGIN; INSERT INTO gemm_perf VALUES ('fw', '1', 'other', 'gemm', 'k', 'fp8', 8, 16, 32, 1); ROLLBACK; }
step pause { SELECT FROM pg_advisory_lock(4242); }
step clean { VACUUM (INDEX_CLEANUP on, TRUNCATE false) gemm_perf; }
step resume { SELECT FROM pg_advisory_unlock(4242); }

permutation abort_row pause ask clean resume
permutation abort_series pause list clean resume
