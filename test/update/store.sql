-- What a user stores.  Each release's copy of this file is run against every later release.
CREATE EXTENSION kernelperf;
SELECT FROM kernelperf_load_bundled();

INSERT INTO gpu_specs (device, memory_gib, note) VALUES ('Acme X1', 48, 'Our own');
UPDATE gpu_specs SET power_w = 300 WHERE device = 'NVIDIA L40S';
INSERT INTO gpu_aliases (alias, device) VALUES ('rack-7', 'Acme X1');
INSERT INTO llm_models (model, layers, hidden, heads, kv_heads, head_dim, dense_intermediate, vocab)
VALUES ('acme/small', 4, 1024, 8, 8, 128, 4096, 32000);

INSERT INTO gemm_perf
SELECT 'VLLM', '1.0', 'Acme X1', 'gemm', 'ours', 'float16', 1 << m, 1 << n, 1 << k,
       0.01 + 2.0 ^ (m + n + k) / 1e11
FROM generate_series(0, 12) AS m, generate_series(9, 15) AS n, generate_series(9, 13) AS k;

-- The indexes get pages of each origin: built, filled by inserts, vacuumed, and with dead entries.
CREATE TABLE curves (name text, x smallint, y bigint, value float8);
INSERT INTO curves
SELECT 'curve ' || i, x, y * 1000000000::bigint, i + x * y
FROM generate_series(1, 50) AS i, generate_series(1, 10) AS x, generate_series(1, 10) AS y;
CREATE INDEX curves_grid ON curves USING perfgrid (name, x, y) INCLUDE (value);
DELETE FROM curves WHERE name = 'curve 7';
DELETE FROM moe_perf WHERE num_tokens = 48;
VACUUM ANALYZE;
DELETE FROM gemm_perf WHERE m = 48;

CREATE VIEW our_layer AS
SELECT m, gemm_latency('rack-7', 'vllm', 'float16', m, 3000, 3000),
       (gemm_estimate('rack-7', 'vllm', 'float16', m, 3000, 3000)).method
FROM unnest(ARRAY[1, 100, 100000]) AS m;
