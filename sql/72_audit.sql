-- perf_audit: measurements that are not to be trusted, each with what to do about it.

-- "measured" has a row for each point and kernel, in one form for both tables, and "compared" sets it
-- beside its rivals and neighbours.  Every window is partitioned by the names, so a filter on them
-- reaches the tables' indexes.  Sorts lead with the key that ties least.
CREATE VIEW @extschema@.perf_audit WITH (security_invoker) AS
WITH measured AS (
    SELECT 'gemm' AS operation, device, framework, version, gemm_dtype AS dtype, kernel_source, m AS tokens,
           concat_ws(' ', n, k) COLLATE "C" AS shape,
           n, k, NULL::integer AS hidden_size, NULL::integer AS inter_size, NULL::integer AS topk,
           NULL::integer AS num_experts, NULL::integer AS moe_tp_size, NULL::integer AS moe_ep_size,
           NULL::text AS distribution,
           count(*) AS repeats, percentile_disc(0.5) WITHIN GROUP (ORDER BY latency) AS latency,
           min(latency) AS lowest, max(latency) AS highest, max(share_of_peak_bandwidth) AS bandwidth_share
    FROM @extschema@.gemm_throughput
    GROUP BY m, n, k, device, framework, version, gemm_dtype, kernel_source
    UNION ALL
    SELECT 'moe', device, framework, version, moe_dtype, kernel_source, num_tokens,
           concat_ws(' ', moe_ep_size, moe_tp_size, inter_size, hidden_size, topk, num_experts, distribution),
           NULL, NULL, hidden_size, inter_size, topk, num_experts, moe_tp_size, moe_ep_size, distribution,
           count(*), percentile_disc(0.5) WITHIN GROUP (ORDER BY latency),
           min(latency), max(latency), max(share_of_peak_bandwidth)
    FROM @extschema@.moe_throughput
    GROUP BY num_tokens, moe_ep_size, moe_tp_size, inter_size, hidden_size, topk, num_experts,
             device, framework, version, moe_dtype, kernel_source, distribution
), compared AS (
    SELECT *,
           min(latency) OVER point AS fastest_kernel_latency,
           first_value(kernel_source) OVER (point ORDER BY latency, kernel_source) AS fastest_kernel,
           lag(tokens) OVER curve AS previous_tokens, lag(latency) OVER curve AS previous_latency,
           lead(tokens) OVER curve AS next_tokens, lead(latency) OVER curve AS next_latency
    FROM measured
    WINDOW point AS (PARTITION BY tokens, shape, dtype, device, framework, version, operation),
           curve AS (PARTITION BY shape, dtype, kernel_source, device, framework, version, operation, tokens = 0
                     ORDER BY tokens)
)
SELECT operation, problem, device, framework, version, dtype, kernel_source, tokens, n, k,
       hidden_size, inter_size, topk, num_experts, moe_tp_size, moe_ep_size, distribution,
       repeats, latency, ratio,
       CASE problem
           WHEN 'repeats disagree' THEN format(
               '%s repeats range from %s to %s ms. Their lower median answers; measure again, or delete the wrong rows.',
               repeats, round(lowest::numeric, 4), round(highest::numeric, 4))
           WHEN 'kernels disagree' THEN format(
               'Kernel %s takes only %s ms here, and answers by default. Pass kernel_source if you run this one.',
               fastest_kernel, round(fastest_kernel_latency::numeric, 4))
           WHEN 'falls as tokens grow' THEN format(
               'Latency falls to this from %s ms at a token count of %s. Measure both points again before relying on either.',
               round(previous_latency::numeric, 4), previous_tokens)
           WHEN 'spike' THEN format(
               'A spike between %s ms at a token count of %s and %s ms at %s. Measure again; if it stays, avoid this size.',
               round(previous_latency::numeric, 4), previous_tokens, round(next_latency::numeric, 4), next_tokens)
           WHEN 'beats memory roofline' THEN format(
               'The memory roofline is %s ms for the weights alone, so %s. Expect at least that in a real model.',
               round((lowest * bandwidth_share)::numeric, 4),
               CASE WHEN distribution = 'balanced' THEN 'they were in cache, or the tokens missed some experts'
                    ELSE 'they were probably in cache' END)
           WHEN 'zero tokens' THEN 'With zero tokens this times an empty call. No estimate uses it, and it can be deleted.'
       END AS reason
FROM compared,
    LATERAL (VALUES
        -- Of 10,854 repeated points in NVIDIA's SGLang 0.5.10 tables, 99% agree within 1.15.
        ('repeats disagree', highest / lowest, 1.25::float8),
        ('kernels disagree', latency / fastest_kernel_latency, 1.25),
        -- Most curves dip a little, but no choice of tile or kernel should halve the time for more work.
        ('falls as tokens grow', previous_latency / latency, 2),
        -- A step in a staircase stays up; only a spike is well above the points on both sides.
        ('spike', CASE WHEN previous_latency IS NOT NULL AND next_latency IS NOT NULL
                       THEN latency / greatest(previous_latency, next_latency) END, 1.5),
        ('beats memory roofline', bandwidth_share, 1),
        ('zero tokens', NULL, NULL)
    ) AS test (problem, ratio, tolerance)
WHERE CASE WHEN tokens = 0 THEN problem = 'zero tokens' ELSE ratio > tolerance END;

GRANT SELECT ON @extschema@.perf_audit TO PUBLIC;

COMMENT ON VIEW @extschema@.perf_audit IS
    'Suspect measurements: a row for each point, kernel and problem, with its reason. The data is never changed.';
