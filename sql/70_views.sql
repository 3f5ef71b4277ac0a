-- Views for tools that can only pick a table.  They run with the caller's rights, so granting them
-- to PUBLIC shows nobody a row of gemm_perf or moe_perf that they could not read there.

CREATE VIEW kernelperf_expert_shapes WITH (security_invoker) AS
SELECT coalesce(moe_hidden, hidden) AS hidden_size, moe_intermediate AS inter_size, topk,
       experts AS num_experts, string_agg(split_part(model, '/', -1), ', ' ORDER BY model) AS model
FROM llm_models
WHERE experts IS NOT NULL
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW kernelperf_expert_shapes IS 'Internal: the models that have each shape of experts';

CREATE VIEW gemm_coverage WITH (security_invoker) AS
SELECT device, gpu_device(device) AS gpu, framework, version, gemm_dtype, kernel_source,
       count(*) AS measurements, count(DISTINCT (n, k)) AS shapes,
       min(m) FILTER (WHERE m > 0) AS min_m, max(m) AS max_m,
       min(n) AS min_n, max(n) AS max_n, min(k) AS min_k, max(k) AS max_k
FROM gemm_perf
GROUP BY device, framework, version, gemm_dtype, kernel_source;

CREATE VIEW moe_coverage WITH (security_invoker) AS
SELECT device, gpu_device(device) AS gpu, framework, version, moe_dtype, kernel_source, distribution,
       model, hidden_size, inter_size, topk, num_experts,
       count(*) AS measurements, count(DISTINCT (moe_tp_size, moe_ep_size)) AS layouts,
       min(num_tokens) FILTER (WHERE num_tokens > 0) AS min_tokens, max(num_tokens) AS max_tokens,
       min(moe_tp_size::bigint * moe_ep_size) AS min_gpus, max(moe_tp_size::bigint * moe_ep_size) AS max_gpus
FROM moe_perf LEFT JOIN kernelperf_expert_shapes USING (hidden_size, inter_size, topk, num_experts)
GROUP BY device, framework, version, moe_dtype, kernel_source, distribution,
         model, hidden_size, inter_size, topk, num_experts;

CREATE VIEW gemm_throughput WITH (security_invoker) AS
SELECT p.device, gpu_device(p.device) AS gpu, framework, version, gemm_dtype, kernel_source, m, n, k, latency,
       m * 1000::float8 / latency AS tokens_per_s,
       work.tflops,
       work.tflops / peak.tflops AS share_of_peak_compute,
       peak.weight_bytes * n * k / latency / 1e6 / peak.memory_bandwidth_gb_s AS share_of_peak_bandwidth
FROM gemm_perf AS p
    LEFT JOIN kernelperf_peaks AS peak
        ON peak.device = gpu_device(p.device) AND peak.dtype = kernelperf_dtype_class(gemm_dtype),
    LATERAL (SELECT 2::float8 * m * n * k / latency / 1e9) AS work (tflops);

-- No column says whether experts are gated.  Tables time the models without a gate at more than
-- one hidden size, so those are known by their other sizes.
CREATE VIEW moe_throughput WITH (security_invoker) AS
SELECT p.device, gpu_device(p.device) AS gpu, framework, version, moe_dtype, kernel_source, distribution,
       model, hidden_size, inter_size, topk, num_experts, moe_tp_size, moe_ep_size, gpus, num_tokens, latency,
       latency * gpus AS gpu_ms,
       num_tokens * 1000::float8 / latency AS tokens_per_s,
       work.tflops,
       work.tflops / peak.tflops AS share_of_peak_compute,
       peak.weight_bytes * work.weights_read / latency / 1e6 / peak.memory_bandwidth_gb_s
           AS share_of_peak_bandwidth
FROM moe_perf AS p
    LEFT JOIN kernelperf_expert_shapes USING (hidden_size, inter_size, topk, num_experts)
    LEFT JOIN kernelperf_peaks AS peak
        ON peak.device = gpu_device(p.device) AND peak.dtype = kernelperf_dtype_class(moe_dtype),
    LATERAL (SELECT
        moe_tp_size::bigint * moe_ep_size,
        CASE WHEN lower(kernel_source COLLATE "C") LIKE '%nongated%'
                  OR (inter_size, topk, num_experts)
                     IN (SELECT m.moe_intermediate, m.topk, m.experts FROM llm_models AS m
                         WHERE NOT m.gated AND m.experts IS NOT NULL)
             THEN 2::float8 ELSE 3 END * hidden_size * inter_size,
        least(CASE WHEN distribution = 'balanced' THEN num_tokens ELSE least(num_tokens, 1) END::float8 * topk,
              num_experts)
    ) AS layer (gpus, expert_weights, fewest_experts_used),
    LATERAL (SELECT 2 * expert_weights * num_tokens * topk / gpus / latency / 1e9,
                    expert_weights * fewest_experts_used / gpus) AS work (tflops, weights_read);

GRANT SELECT ON kernelperf_expert_shapes, gemm_coverage, moe_coverage, gemm_throughput, moe_throughput TO PUBLIC;

COMMENT ON VIEW gemm_coverage IS 'What gemm_perf holds: a row for each run, dtype and kernel, with its ranges';
COMMENT ON VIEW moe_coverage IS
    'What moe_perf holds: a row for each run, dtype, kernel, distribution and shape, with its ranges';
COMMENT ON VIEW gemm_throughput IS
    'Each row of gemm_perf with its throughput and share of the GPU''s rated peaks. One layer, without attention or communication.';
COMMENT ON VIEW moe_throughput IS
    'Each row of moe_perf with its throughput and share of the GPU''s rated peaks. One layer''s routed experts, without attention or communication.';
