# A call is a read of the table under SERIALIZABLE, even if it is answered from the cache or finds
# no series.  In each permutation, one of the two transactions must fail.

setup
{
    TRUNCATE gemm_perf;
    INSERT INTO gemm_perf SELECT 'fw', '1', device, 'gemm', 'k', 'fp8', 8, 16, 32, 1
    FROM unnest(ARRAY['a', 'b']) device;

    -- An insert waits in the first index, with its row in the table and not yet in the second.
    CREATE TABLE t (name text, x int, v float8);
    CREATE FUNCTION gate(x int) RETURNS int IMMUTABLE LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(x); RETURN x; END';
    CREATE INDEX gated ON t (gate(x));
    CREATE INDEX grid ON t USING perfgrid (name, x) INCLUDE (v);
}
setup { VACUUM (FREEZE) gemm_perf; }

teardown { DROP TABLE t; DROP FUNCTION gate; }

session one
setup { SET kernelperf.on_missing = quiet; SET enable_seqscan = off; }
step one_begin { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step one_ask { SELECT gemm_latency('a', 'fw', 'fp8', 8, 16, 32) AS a, gemm_latency('c', 'fw', 'fp8', 8, 16, 32) AS c; }
step one_insert { INSERT INTO gemm_perf VALUES ('fw', '1', 'd', 'gemm', 'k', 'fp8', 8, 16, 32, 1); }
step one_delete { DELETE FROM gemm_perf WHERE ctid = '(0,2)'; }
step one_shut { SELECT FROM pg_advisory_lock(1); }
step one_interpolate { SELECT perfgrid_interpolate('grid', ARRAY['a'], ARRAY[1]); }
step one_open { SELECT FROM pg_advisory_unlock(1); }
step one_commit { COMMIT; }

session two
setup { SET kernelperf.on_missing = quiet; SET enable_seqscan = off; }
step two_begin { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step two_ask { SELECT gemm_latency('b', 'fw', 'fp8', 8, 16, 32) AS b, gemm_latency('d', 'fw', 'fp8', 8, 16, 32) AS d; }
step two_insert { INSERT INTO gemm_perf VALUES ('fw', '1', 'c', 'gemm', 'k', 'fp8', 8, 16, 32, 1); }
step two_delete { DELETE FROM gemm_perf WHERE ctid = '(0,1)'; }
step two_insert_slowly { INSERT INTO t VALUES ('a', 1, 1); }
step two_commit { COMMIT; }

# Write skew made of INSERTs, with the reads first and with a write first.
permutation one_ask two_ask one_begin two_begin one_ask two_ask one_insert two_insert one_commit two_commit
permutation one_begin two_begin one_ask one_insert two_ask two_insert one_commit two_commit

# Made of DELETEs, of rows that the calls took from the visibility map without reading them.
permutation one_ask two_ask one_begin two_begin one_ask two_ask one_delete two_delete one_commit two_commit

# The call comes between a row's insertion into the table and its insertion into the index.
permutation one_shut one_begin two_begin two_ask two_insert_slowly one_interpolate one_insert one_open one_commit two_commit
