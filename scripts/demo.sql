-- The questions of "make demo".  psql shows each query with its answer.
CREATE EXTENSION kernelperf;
\echo 'Loading the bundled measurements ...'
SELECT count(*) AS files FROM kernelperf_load_bundled() \gset
VACUUM ANALYZE;
SELECT (SELECT count(*) FROM gemm_perf) + (SELECT count(*) FROM moe_perf) AS rows \gset
\echo :rows 'rows from' :files 'files.  Times are milliseconds, without attention or communication.'

CREATE TABLE inventory (node text, gpu text, gpus integer, framework text);
INSERT INTO inventory VALUES
    ('prefill-1', 'NVIDIA-H200', 8, 'sglang'),
    ('prefill-2', 'p5en.48xlarge', 8, 'sglang'),
    ('decode-1', 'nvidia-a100-80gb', 8, 'vllm'),
    ('edge-1', 'gpu:l40s:4', 4, 'trtllm'),
    ('lab-1', 'NVIDIA GH200 480GB', 1, 'sglang');

\set ECHO queries
\echo '\n== A 4096 x 4096 linear layer on an A100: measured, between measurements, and past them\n'
SELECT m AS tokens, round(latency::numeric, 4) AS ms, round(low::numeric, 4) AS low,
       round(high::numeric, 4) AS high, method
FROM unnest(ARRAY[128, 100, 32768]) AS m,
     gemm_estimate('A100-80G', 'sglang', 'float16', m, 4096, 4096);

\echo '== One expert layer of Qwen3-30B across a fleet.  Nobody measured a GH200, so it gets no number\n'
SELECT node, gpu, framework,
       round(moe_latency(gpu, framework, 'float16', 1000, 2048, 768, 8, 128)::numeric, 4) AS ms
FROM inventory;
