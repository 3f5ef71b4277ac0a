-- Views for tools that can only pick a table.  They run with the caller's rights, so granting them
-- to PUBLIC shows nobody a row of gemm_perf or moe_perf that they could not read there.

CREATE VIEW @extschema@.kernelperf_expert_shapes WITH (security_invoker) AS
SELECT coalesce(moe_hidden, hidden) AS hidden_size, moe_intermediate AS inter_size, topk,
       experts AS num_experts, string_agg(split_part(model, '/', -1), ', ' ORDER BY model) AS model
FROM @extschema@.llm_models
WHERE experts IS NOT NULL
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW @extschema@.kernelperf_expert_shapes IS 'Internal: the models that have each shape of experts';

-- Both count shapes or layouts by grouping twice, which can hash, where count(DISTINCT) must sort.
CREATE VIEW @extschema@.gemm_coverage WITH (security_invoker) AS
SELECT device, @extschema@.gpu_device(device) AS gpu, framework, version, gemm_dtype, kernel_source,
       sum(measurements)::bigint AS measurements, count(*) AS shapes, min(min_m) AS min_m, max(max_m) AS max_m,
       min(n) AS min_n, max(n) AS max_n, min(k) AS min_k, max(k) AS max_k
FROM (SELECT device, framework, version, gemm_dtype, kernel_source, n, k,
             count(*) AS measurements, min(nullif(m, 0)) AS min_m, max(m) AS max_m
      FROM @extschema@.gemm_perf
      GROUP BY n, k, device, framework, version, gemm_dtype, kernel_source) AS curve
GROUP BY device, framework, version, gemm_dtype, kernel_source;

CREATE VIEW @extschema@.moe_coverage WITH (security_invoker) AS
SELECT device, @extschema@.gpu_device(device) AS gpu, framework, version, moe_dtype, kernel_source, distribution,
       model, hidden_size, inter_size, topk, num_experts,
       sum(measurements)::bigint AS measurements, count(*) AS layouts,
       min(min_tokens) AS min_tokens, max(max_tokens) AS max_tokens, min(gpus) AS min_gpus, max(gpus) AS max_gpus
FROM (SELECT device, framework, version, moe_dtype, kernel_source, distribution,
             hidden_size, inter_size, topk, num_experts, moe_tp_size::bigint * moe_ep_size AS gpus,
             count(*) AS measurements, min(nullif(num_tokens, 0)) AS min_tokens, max(num_tokens) AS max_tokens
      FROM @extschema@.moe_perf
      GROUP BY moe_ep_size, moe_tp_size, inter_size, hidden_size, topk, num_experts,
               device, framework, version, moe_dtype, kernel_source, distribution) AS curve
    LEFT JOIN @extschema@.kernelperf_expert_shapes USING (hidden_size, inter_size, topk, num_experts)
GROUP BY device, framework, version, moe_dtype, kernel_source, distribution,
         model, hidden_size, inter_size, topk, num_experts;

CREATE VIEW @extschema@.gemm_throughput WITH (security_invoker) AS
SELECT p.device, @extschema@.gpu_device(p.device) AS gpu, framework, version, gemm_dtype, kernel_source,
       m, n, k, latency,
       m * 1000::float8 / latency AS tokens_per_s,
       work.tflops,
       work.tflops / peak.tflops AS share_of_peak_compute,
       peak.weight_bytes * n * k / latency / 1e6 / peak.memory_bandwidth_gb_s AS share_of_peak_bandwidth
FROM @extschema@.gemm_perf AS p
    LEFT JOIN @extschema@.kernelperf_peaks AS peak
        ON peak.device = @extschema@.gpu_device(p.device)
            AND peak.dtype = @extschema@.kernelperf_dtype_class(gemm_dtype),
    LATERAL (SELECT 2::float8 * m * n * k / latency / 1e9) AS work (tflops);

-- No column says whether experts are gated.  Tables time the models without a gate at more than
-- one hidden size, so those are known by their other sizes.
CREATE VIEW @extschema@.moe_throughput WITH (security_invoker) AS
SELECT p.device, @extschema@.gpu_device(p.device) AS gpu, framework, version, moe_dtype, kernel_source, distribution,
       model, hidden_size, inter_size, topk, num_experts, moe_tp_size, moe_ep_size, gpus, num_tokens, latency,
       latency * gpus AS gpu_ms,
       num_tokens * 1000::float8 / latency AS tokens_per_s,
       work.tflops,
       work.tflops / peak.tflops AS share_of_peak_compute,
       peak.weight_bytes * work.weights_read / latency / 1e6 / peak.memory_bandwidth_gb_s
           AS share_of_peak_bandwidth
FROM @extschema@.moe_perf AS p
    LEFT JOIN @extschema@.kernelperf_expert_shapes USING (hidden_size, inter_size, topk, num_experts)
    LEFT JOIN @extschema@.kernelperf_peaks AS peak
        ON peak.device = @extschema@.gpu_device(p.device)
            AND peak.dtype = @extschema@.kernelperf_dtype_class(moe_dtype),
    LATERAL (SELECT
        moe_tp_size::bigint * moe_ep_size,
        CASE WHEN lower(kernel_source COLLATE "C") ~ 'non[-_]?gated'
                  OR (inter_size, topk, num_experts)
                     IN (SELECT m.moe_intermediate, m.topk, m.experts FROM @extschema@.llm_models AS m
                         WHERE NOT m.gated AND m.experts IS NOT NULL)
             THEN 2::float8 ELSE 3 END * hidden_size * inter_size,
        least(CASE WHEN distribution = 'balanced' THEN num_tokens ELSE least(num_tokens, 1) END::float8 * topk,
              num_experts)
    ) AS layer (gpus, expert_weights, fewest_experts_used),
    LATERAL (SELECT 2 * expert_weights * num_tokens * topk / gpus / latency / 1e9,
                    expert_weights * fewest_experts_used / gpus) AS work (tflops, weights_read);

GRANT SELECT ON @extschema@.kernelperf_expert_shapes, @extschema@.gemm_coverage, @extschema@.moe_coverage,
    @extschema@.gemm_throughput, @extschema@.moe_throughput TO PUBLIC;

COMMENT ON VIEW @extschema@.gemm_coverage IS
    'What gemm_perf holds: a row for each run, dtype and kernel, with its ranges';
COMMENT ON VIEW @extschema@.moe_coverage IS
    'What moe_perf holds: a row for each run, dtype, kernel, distribution and shape, with its ranges';
COMMENT ON VIEW @extschema@.gemm_throughput IS
    'Each row of gemm_perf with its throughput and share of the GPU''s rated peaks. One layer, without attention or communication.';
COMMENT ON VIEW @extschema@.moe_throughput IS
    'Each row of moe_perf with its throughput and share of the GPU''s rated peaks. One layer''s routed experts, without attention or communication.';
