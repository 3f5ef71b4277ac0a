-- A missing answer is announced once in a statement, however many rows meet it.
SELECT count(model_latency('H200', 'vllm', 'fp8', 'Qwen3-8B', tokens)) FROM generate_series(1, 20) AS tokens;
SELECT count(*) FROM generate_series(1, 20) AS gpus, moe_layouts('H200', 'vllm', 'fp8', 'Qwen3-8B', 1, gpus);

-- A bare family is not taken for a device in silence where the result has no note.
BEGIN;
INSERT INTO gemm_perf SELECT 'VLLM', version, 'NVIDIA A100-SXM4-80GB', 'gemm', 'k', 'float16', m, n, k, 1
FROM unnest('{1,2}'::text[]) AS version, unnest('{1,4,16}'::int[]) AS m,
    unnest('{1024,8192,262144}'::int[]) AS n, unnest('{1024,16384}'::int[]) AS k;
SELECT count(*) FROM gemm_compare('A100', 'vllm', '1', '2');
SELECT count(model_latency('A100', 'vllm', 'bf16', 'Qwen3-8B', tokens)) FROM generate_series(1, 4) AS tokens;

-- Nor are two devices of that family compared as one.
UPDATE gemm_perf SET device = 'NVIDIA A100-SXM4-40GB' WHERE version = '2';
SELECT count(*) FROM gemm_compare('A100', 'vllm', '1', '2');
ROLLBACK;

-- An unknown model is an error that lists similar ones.
\set SHOW_CONTEXT never
SELECT llm_model('Mixtral');
