-- A missing answer is announced once in a statement, however many rows meet it.
SELECT count(model_latency('H200', 'vllm', 'fp8', 'Qwen3-8B', tokens)) FROM generate_series(1, 20) AS tokens;
SELECT count(*) FROM generate_series(1, 20) AS gpus, moe_layouts('H200', 'vllm', 'fp8', 'Qwen3-8B', 1, gpus);

-- An unknown model is an error that lists similar ones.
\set SHOW_CONTEXT never
SELECT llm_model('Mixtral');
