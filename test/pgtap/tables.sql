-- The tables take the CSVs as they are, and refuse rows that cannot be measurements.
SELECT no_plan();

SELECT is_empty('TABLE gemm_perf', 'gemm_perf starts empty');
SELECT is_empty('TABLE moe_perf', 'moe_perf starts empty');

\copy gemm_perf FROM 'data/gemm_a100_sglang_0.5.8.csv' CSV HEADER
\copy gemm_perf FROM 'data/gemm_l40s_vllm_0.12.0.csv' CSV HEADER
\copy moe_perf FROM 'data/moe_a100_vllm_0.12.0.csv' CSV HEADER
\copy moe_perf FROM 'data/moe_h200_sglang_0.5.10.csv' CSV HEADER
\copy moe_perf FROM 'data/moe_l40s_trtllm_1.2.0rc5.csv' CSV HEADER

SELECT is((SELECT count(*) FROM gemm_perf) + (SELECT count(*) FROM moe_perf), 130846::bigint,
          'plain COPY loads every bundled row');

PREPARE gemm_row(int, int, float8) AS
    INSERT INTO gemm_perf VALUES ('f', '1', 'd', 'gemm', 'k', 'fp8', $1, $2, 8, $3);
PREPARE moe_row(int, int, float8) AS
    INSERT INTO moe_perf VALUES ('f', '1', 'd', 'moe', 'k', 'fp8', $1, 8, 8, 2, 8, 1, $2, 'balanced', $3);

SELECT throws_ok(format('EXECUTE %s_row(%s)', operation, arguments), sqlstate, NULL,
                 format('%s_perf refuses %s', operation, fault))
FROM unnest(ARRAY['gemm', 'moe']) AS operation,
     (VALUES ('-1, 8, 1', '23514', 'negative tokens'),
             ('1, 0, 1', '23514', 'a size of zero'),
             ('1, 8, 0', '23514', 'a latency of zero'),
             ($$1, 8, 'NaN'$$, '23514', 'a latency of NaN'),
             ($$1, 8, 'Infinity'$$, '23514', 'an infinite latency'),
             ('1, NULL, 1', '23502', 'NULL')) AS faults(arguments, sqlstate, fault);

SELECT lives_ok(format('EXECUTE %s_row(0, 8, 1)', operation),
                format('%s_perf takes a row with zero tokens, and takes it again', operation))
FROM unnest(ARRAY['gemm', 'moe', 'gemm', 'moe']) AS operation;

SELECT finish();
