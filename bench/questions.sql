-- Questions about the bundled data, which must be all that is loaded when this runs.  From one
-- question to the next the series changes, and the sizes and the shape are drawn anew.

-- Even on a log scale, and odd, which no measured size above 1 is.
CREATE FUNCTION off_grid(low float8, high float8) RETURNS integer
RETURN floor(low * (high / low) ^ random())::integer | 1;

CREATE FUNCTION inventory_name(device text) RETURNS text IMMUTABLE
RETURN CASE device WHEN 'NVIDIA H200' THEN 'H200'
                   WHEN 'NVIDIA L40S' THEN 'NVIDIA-L40S'
                   WHEN 'NVIDIA A100-SXM4-80GB' THEN 'p4de.24xlarge' END;

CREATE TABLE gemm_series AS
SELECT row_number() OVER (ORDER BY device, gemm_dtype) - 1 AS series, count(*) OVER () AS nseries,
       device, framework, gemm_dtype AS dtype
FROM gemm_perf GROUP BY device, framework, gemm_dtype;

CREATE TABLE moe_curves AS
SELECT dense_rank() OVER (ORDER BY device, moe_dtype, distribution) - 1 AS series,
       row_number() OVER of_series - 1 AS curve, count(*) OVER of_series AS ncurves,
       device, framework, moe_dtype AS dtype, distribution, hidden_size, inter_size, topk,
       num_experts, moe_tp_size, moe_ep_size, max(num_tokens) AS most_tokens
FROM moe_perf
GROUP BY device, framework, moe_dtype, distribution, hidden_size, inter_size, topk, num_experts,
         moe_tp_size, moe_ep_size
HAVING min(num_tokens) = 1 AND count(DISTINCT num_tokens) > 10
WINDOW of_series AS (PARTITION BY device, moe_dtype, distribution);

CREATE FUNCTION gemm_draws(count integer) RETURNS SETOF gemm_series
BEGIN ATOMIC
    SELECT all_series[i % cardinality(all_series) + 1]
    FROM (SELECT array_agg(s ORDER BY series) FROM gemm_series s) AS a (all_series),
         generate_series(1, count) AS i;
END;

CREATE FUNCTION moe_draws(count integer) RETURNS SETOF moe_curves
BEGIN ATOMIC
    WITH draws AS MATERIALIZED (
        SELECT i, i % cardinality(sizes) AS series,
               floor(random() * sizes[i % cardinality(sizes) + 1])::bigint AS curve
        FROM (SELECT array_agg(ncurves ORDER BY series) FROM moe_curves WHERE curve = 0) AS a (sizes),
             generate_series(1, count) AS i)
    SELECT c.* FROM draws JOIN moe_curves c USING (series, curve) ORDER BY i;
END;
