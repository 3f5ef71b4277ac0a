-- The estimator on real measurements that it was not shown.  "make accuracy" scores every file.
SELECT no_plan();

CREATE TEMP TABLE gemm_rows (LIKE gemm_perf);
CREATE TEMP TABLE moe_rows (LIKE moe_perf);
\copy gemm_rows FROM 'data/gemm_a100_sglang_0.5.8.csv' CSV HEADER
\copy moe_rows FROM 'data/moe_a100_vllm_0.12.0.csv' CSV HEADER

CREATE FUNCTION pg_temp.hold_out(op text, question text, hidden text, method text, most_error float8)
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    arguments constant text := CASE op
        WHEN 'gemm' THEN 'gemm_dtype, m, n, k'
        ELSE 'moe_dtype, num_tokens, hidden_size, inter_size, topk, num_experts, moe_tp_size, moe_ep_size, distribution'
    END;
    score record;
BEGIN
    EXECUTE format('TRUNCATE %1$s_perf; INSERT INTO %1$s_perf SELECT * FROM %1$s_rows WHERE NOT (%2$s)', op, hidden);
    EXECUTE format($sql$
        SELECT array_agg(DISTINCT e.method) AS methods,
               100 * avg(abs(e.latency / r.latency - 1)) AS error,
               100 * avg((r.latency BETWEEN e.low AND e.high)::int) AS covered
        FROM %1$s_rows AS r, %1$s_estimate(r.device, r.framework, %2$s) AS e
        WHERE %3$s$sql$, op, arguments, hidden) INTO score;
    RETURN NEXT is(score.methods, ARRAY[method], format('%s: every answer is %s', question, method));
    RETURN NEXT cmp_ok(score.error, '<', most_error, format('%s: the mean error is under %s%%', question, most_error));
    RETURN NEXT cmp_ok(abs(score.covered - 87), '<', 13::numeric, question || ': the interval holds most, but not all');
END
$$;

-- The limits are a few percent above what the estimator reaches on these two files.
SELECT pg_temp.hold_out(op, question, hidden, method, most_error)
FROM (VALUES
    ('gemm', 'GEMM between tokens', 'm & (m - 1) <> 0', 'interpolated', 7.6),
    ('gemm', 'GEMM between shapes', 'ARRAY[n, k] && ARRAY[768, 2560, 5120, 7168, 12288]', 'interpolated', 5.7),
    ('gemm', 'GEMM past the edge', 'm > 2048 OR greatest(n, k) > 16384', 'extrapolated', 9.5),
    ('moe', 'MoE between tokens', 'num_tokens & (num_tokens - 1) <> 0', 'interpolated', 3.2),
    ('moe', 'MoE past the edge', 'num_tokens > 2048', 'extrapolated', 13),
    ('moe', 'MoE in a new layout', '(moe_tp_size, moe_ep_size) IN ((1, 8), (1, 64), (4, 1))', 'transferred', 11),
    ('moe', 'MoE of a new model', 'inter_size IN (1536, 2560, 16384)', 'transferred', 12)
) AS folds(op, question, hidden, method, most_error);

TRUNCATE gemm_perf;
INSERT INTO gemm_perf SELECT * FROM gemm_rows;

SELECT is(array_agg(m ORDER BY high / low), array_agg(m ORDER BY m), 'the interval widens past the edge')
FROM unnest(ARRAY[8192, 8193, 16384, 131072, 2147483647]) AS m, gemm_estimate('A100', 'sglang', 'float16', m, 4096, 4096);

SELECT matches(note, 'Between m 96 \(0\.0\d+ ms\) and m 128 \(0\.031\d+ ms\)\.', 'the note gives the measurements on either side')
FROM gemm_estimate('A100', 'sglang', 'float16', 100, 4096, 4096);

SELECT is((gemm_estimate('A100', 'sglang', 'float16', 64, 40000, 40000)).method, 'extrapolated',
          'a shape in the corner that was never measured is not called interpolated');

SELECT * FROM finish();
