-- The questions of "make demo".  psql shows each query with its answer.
CREATE EXTENSION kernelperf;
\echo 'Loading the bundled measurements ...'
SELECT count(*) AS files FROM kernelperf_load_bundled() \gset
VACUUM ANALYZE;
SELECT (SELECT count(*) FROM gemm_perf) + (SELECT count(*) FROM moe_perf) AS rows \gset
\echo :rows 'rows from' :files 'files.  Times are milliseconds, without attention or communication.'

CREATE TABLE inventory (node text, gpu text, gpus integer, framework text, usd_per_gpu_hour numeric);
INSERT INTO inventory VALUES
    ('aws-1', 'p5en.48xlarge', 8, 'sglang', 4),
    ('k8s-1', 'NVIDIA-A100-SXM4-80GB', 8, 'vllm', 2),
    ('slurm-1', 'gpu:l40s:4(S:0-1)', 4, 'trtllm', 1),
    ('lab-1', 'NVIDIA GH200 480GB', 1, 'sglang', 3);

\set ECHO queries
\echo '\n== A 4096 x 4096 linear layer on an A100: measured, between measurements, and past them\n'
SELECT m AS tokens, round(latency::numeric, 4) AS ms, round(low::numeric, 4) AS low,
       round(high::numeric, 4) AS high, method
FROM unnest(ARRAY[128, 100, 32768]) AS m,
     gemm_estimate('A100-80G', 'sglang', 'float16', m, 4096, 4096);

\echo '== Which of my nodes have data?  A GH200 is no H200, so it gets no number\n'
SELECT node, gpu, gpu_device(gpu) AS device,
       round(moe_latency(gpu, framework, 'bf16', 1000, 2048, 768, 8, 128)::numeric, 4) AS ms
FROM inventory;

\echo '== How should I split the experts of DeepSeek-V3 over 8 H200s?  It depends on the batch\n'
SELECT DISTINCT ON (tokens) tokens, moe_tp_size AS tp, moe_ep_size AS ep,
       round(latency::numeric, 4) AS ms, method
FROM unnest(ARRAY[1, 200, 4096]) AS tokens,
     moe_layouts('H200', 'sglang', 'fp8_block', 'DeepSeek-V3', tokens, gpus => 8)
ORDER BY tokens, latency;

\echo '== What do the experts of Qwen3-30B cost for a million tokens, on the fewest GPUs that hold them?\n'
SELECT DISTINCT ON (node) node, replica AS gpus,
       round((latency * moe_layers * replica * usd_per_gpu_hour / 3.6 / 1024)::numeric, 4) AS usd
FROM inventory, llm_model('Qwen3-30B'), unnest(ARRAY[1, 2, 4]) AS replica,
     moe_layouts(gpu, framework, 'bf16', model, 1024, replica)
WHERE fits AND latency IS NOT NULL AND replica <= gpus
ORDER BY node, replica, latency;
