-- What makes a call fast changes no answer: packed names, hashed series, and remembered choices.
SELECT no_plan();
SET kernelperf.on_missing = quiet;

-- For each length, a run of one letter, and each name that differs from it in one place.
CREATE TABLE names AS
SELECT row_number() OVER () AS i, name
FROM (SELECT CASE place WHEN 0 THEN repeat('x', length)
                        ELSE overlay(repeat('x', length) PLACING 'y' FROM place) END
      FROM generate_series(1, 50) AS length, generate_series(0, length) AS place
      UNION ALL VALUES (repeat('z', 1900))) AS spelled (name);
INSERT INTO gemm_perf SELECT 'fw', '1', name, 'gemm', 'kernel', 'fp8', 1, 1, 1, i FROM names;

SELECT is_empty($$SELECT name FROM names WHERE gemm_latency(name, 'fw', 'fp8', 1, 1, 1) IS DISTINCT FROM i$$,
                'names that differ in any one byte get their own answers');
SELECT is_empty($$SELECT name FROM names WHERE gemm_latency(name || '', 'fw', 'fp8', 1, 1, 1) IS DISTINCT FROM i$$,
                'so do computed names, whose header is longer');

CREATE TABLE padded (i bigint, compressed text, external text);
ALTER TABLE padded ALTER external SET STORAGE EXTERNAL;
INSERT INTO padded SELECT i, rpad(name, 9000), rpad(name, 9000) FROM names WHERE length(name) IN (1, 2, 1900);
SELECT results_eq($$SELECT gemm_latency(compressed, 'fw', 'fp8', 1, 1, 1), gemm_latency(external, 'fw', 'fp8', 1, 1, 1)
                    FROM padded ORDER BY i$$,
                  'SELECT i::float8, i::float8 FROM padded ORDER BY i',
                  'so do names that are compressed or stored out of line');

TRUNCATE gemm_perf;
CREATE TABLE mixes AS
SELECT i, repeat('d', i % 12 + 1) AS device, repeat('d', i / 12 % 12 + 1) AS framework, repeat('d', i / 144 + 1) AS dtype
FROM generate_series(1, 1727) AS i;
INSERT INTO gemm_perf SELECT framework, '1', device, 'gemm', 'kernel', dtype, 1, 1, 1, i FROM mixes WHERE i % 2 = 0;
PREPARE wrong_mixes (int) AS
SELECT i FROM mixes
WHERE ARRAY[gemm_latency(device, framework, dtype, 1, 1, 1),
            perfgrid_interpolate('gemm_perf_grid', ARRAY[device, framework, dtype, '1', 'kernel'], '{1,1,1}')]
      <> array_fill(CASE WHEN i % $1 = 0 THEN i::float8 END, '{2}');
SELECT is_empty('EXECUTE wrong_mixes(2)', 'of series that share each name with many others, the right one answers');
INSERT INTO gemm_perf SELECT framework, '1', device, 'gemm', 'kernel', dtype, 1, 1, 1, i FROM mixes WHERE i % 2 = 1;
SELECT is_empty('EXECUTE wrong_mixes(1)', 'and so do those that are added later');

-- Version v has a curve for each multiple of v, and takes about v milliseconds.
INSERT INTO moe_perf
SELECT 'fw', v, 'gpu', 'moe', 'kernel', 'fp8', tokens, hidden * 64, 1024, 2, 8, 1, 1, 'power_law_1.01', v + tokens / 1e4
FROM generate_series(1, 3) AS v, generate_series(v, 60, v) AS hidden, unnest('{1, 16, 128, 1024}'::int[]) AS tokens;
SELECT is_empty($$
    SELECT hidden FROM (SELECT i * i / 7 % 60 + 1 FROM generate_series(1, 3000) AS i) AS asked (hidden)
    WHERE round(moe_latency('gpu', 'fw', 'fp8', 50, hidden * 64, 1024, 2, 8))
          IS DISTINCT FROM CASE WHEN hidden % 3 = 0 THEN 3 WHEN hidden % 2 = 0 THEN 2 ELSE 1 END$$,
    'the newest version with a curve answers, whichever answered the call before');

SELECT throws_ok(format($$SELECT moe_latency('gpu', 'fw', 'fp8', tokens, hidden, 1024, 2, 8)
                          FROM (VALUES (50::float8, 64::float8), (%L, %L)) AS asked (tokens, hidden)$$, tokens, hidden),
                 '22023', NULL, format('%s tokens of width %s are refused after an older version has answered', tokens, hidden))
FROM (VALUES ('NaN', '64'), ('-1', '64'), ('50', 'NaN'), ('50', '-64')) AS bad (tokens, hidden);

INSERT INTO gemm_perf
SELECT 'fw', v, 'gpu', 'gemm', 'kernel', 'fp8', m, n * 8 ^ v, k, 1
FROM generate_series(1, 2) AS v, unnest('{1, 16, 128, 1024}'::int[]) AS m, generate_series(1, 3) AS n, generate_series(1, 3) AS k;
SELECT throws_ok(format($$SELECT gemm_latency('gpu', 'fw', 'fp8', 50, n, k)
                          FROM (VALUES (10::float8, 2::float8), (%L, %L)) AS asked (n, k)$$, n, k),
                 '22023', NULL, format('a weight of %s by %s is refused after an older version has answered', n, k))
FROM (VALUES ('NaN', '2'), ('100', 'NaN'), ('Infinity', '2'), ('0', '2')) AS bad (n, k);

INSERT INTO moe_perf
SELECT 'fw', '4', 'gpu', 'moe', 'kernel', 'fp8', tokens, 64, 1024, 9, 8, 1, 1, 'power_law_1.01', 1
FROM unnest('{1, 16, 128, 1024}'::int[]) AS tokens;
SELECT is(moe_latency('gpu', 'fw', 'fp8', 50, 64, 1024, 9, 8), NULL, 'a layer that cannot exist has no answer even if it has rows');

SELECT * FROM finish();
