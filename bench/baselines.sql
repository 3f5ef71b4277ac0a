-- What the latency functions are measured against.  The library is bench/noop.c.

CREATE FUNCTION cpu_seconds() RETURNS float8 AS 'noop' LANGUAGE c;

CREATE FUNCTION gemm_noop(
    device text, framework text, dtype text, m float8, n float8, k float8,
    version text DEFAULT 'latest', kernel_source text DEFAULT 'auto', allow text DEFAULT 'transferred')
RETURNS float8 AS 'noop', 'noop' LANGUAGE c STABLE STRICT PARALLEL SAFE;

CREATE FUNCTION moe_noop(
    device text, framework text, dtype text, num_tokens float8,
    hidden_size float8, inter_size float8, topk float8, num_experts float8,
    moe_tp_size float8 DEFAULT 1, moe_ep_size float8 DEFAULT 1, distribution text DEFAULT 'power_law_1.01',
    version text DEFAULT 'latest', kernel_source text DEFAULT 'auto', allow text DEFAULT 'transferred')
RETURNS float8 AS 'noop', 'noop' LANGUAGE c STABLE STRICT PARALLEL SAFE;

CREATE TABLE gemm_btree AS TABLE gemm_perf;
CREATE INDEX ON gemm_btree (device, framework, gemm_dtype, m, n, k) INCLUDE (latency);

-- Six probes for the cell and one for its corners, all from the index alone.  The point must be
-- strictly inside a cell.
CREATE FUNCTION gemm_plpgsql(gpu text, server text, dtype text, x integer, y integer, z integer)
RETURNS float8 LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    m0 integer; m1 integer; n0 integer; n1 integer; k0 integer; k1 integer;
BEGIN
    SELECT max(m) INTO m0 FROM gemm_btree
    WHERE (device, framework, gemm_dtype) = (gpu, server, dtype) AND m < x;
    SELECT min(m) INTO m1 FROM gemm_btree
    WHERE (device, framework, gemm_dtype) = (gpu, server, dtype) AND m > x;
    SELECT max(n) INTO n0 FROM gemm_btree
    WHERE (device, framework, gemm_dtype, m) = (gpu, server, dtype, m0) AND n < y;
    SELECT min(n) INTO n1 FROM gemm_btree
    WHERE (device, framework, gemm_dtype, m) = (gpu, server, dtype, m0) AND n > y;
    SELECT max(k) INTO k0 FROM gemm_btree
    WHERE (device, framework, gemm_dtype, m, n) = (gpu, server, dtype, m0, n0) AND k < z;
    SELECT min(k) INTO k1 FROM gemm_btree
    WHERE (device, framework, gemm_dtype, m, n) = (gpu, server, dtype, m0, n0) AND k > z;
    RETURN (SELECT sum(latency * abs(m0 + m1 - m - x) * abs(n0 + n1 - n - y) * abs(k0 + k1 - k - z))
                   / (m1 - m0) / (n1 - n0) / (k1 - k0)
            FROM gemm_btree
            WHERE (device, framework, gemm_dtype) = (gpu, server, dtype)
              AND m IN (m0, m1) AND n IN (n0, n1) AND k IN (k0, k1));
END $$;
