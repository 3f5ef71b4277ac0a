-- What a user asks of store.sql's data.  Each release's copy is run against every later release.
SELECT * FROM our_layer;
SELECT gpu_device('rack-7'), gpu_device('A100-80G');
SELECT gemm_estimate(device => 'A100', framework => 'sglang', dtype => 'float16', m => m, n => 5000,
                     k => 4096, version => 'latest', kernel_source => 'auto', allow => 'transferred'),
       moe_estimate(device => 'H200', framework => 'sglang', dtype => 'float16', num_tokens => m,
                    hidden_size => 2048, inter_size => 768, topk => 8, num_experts => 128,
                    moe_tp_size => 1, moe_ep_size => 1, distribution => 'power_law_1.01'),
       moe_latency('A100', 'vllm', 'fp16', m, 4096, 14336, 2, 8)
FROM unnest(ARRAY[1, 48, 128, 1000, 1000000]) AS m;
SELECT gemm_max_tokens('A100', 'sglang', 'float16', 1, 4096, 4096),
       moe_max_tokens('A100', 'vllm', 'fp16', 5, 4096, 14336, 2, 8);
SELECT * FROM model_layers('rack-7', 'vllm', 'float16', 'acme/small', 100);
SELECT model_latency('rack-7', 'vllm', 'float16', 'acme/small', 100);
SELECT * FROM moe_layouts('A100', 'vllm', 'fp16', 'Mixtral-8x7B', 100, 4);
SELECT perfgrid_interpolate('curves_grid', '{curve 3}', '{2.5, 3500000000}');

SET enable_seqscan = off;
SELECT x, y, value FROM curves WHERE name = 'curve 9' AND x < 3 ORDER BY x, y;
SELECT count(*), max(latency) FROM moe_perf WHERE device = 'NVIDIA H200' AND num_tokens < 64;
