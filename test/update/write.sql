-- Changes the pages that an earlier release wrote, and verifies the indexes before and after.
\set verify 'SELECT perfgrid_verify(index) FROM unnest(\'{gemm_perf_grid, moe_perf_grid, curves_grid}\'::regclass[]) AS index'

:verify;
INSERT INTO curves SELECT name, x + 10, y, value FROM curves;
INSERT INTO curves VALUES ('a new curve', 1, 1, 1);
DELETE FROM curves WHERE x = 2 OR name = 'curve 8';
UPDATE gemm_perf SET latency = latency * 2 WHERE m = 128;
VACUUM;
:verify;
