-- perfgrid_interpolate() on a user's own table.
SELECT no_plan();

-- Linear along each axis, so that interpolation is exact.
CREATE FUNCTION truth(gpus float8, bytes float8, chunks float8) RETURNS float8 LANGUAGE sql
AS 'SELECT gpus + bytes / 1024 * chunks';
CREATE TABLE all_reduce AS
SELECT device, gpus, bytes, chunks, truth(gpus, bytes, chunks) * scale AS latency
FROM (VALUES ('a', 1), ('A', 10)) AS devices(device, scale), unnest(ARRAY[2, 4, 8]) AS gpus,
     unnest(ARRAY[1024, 4096, 2 ^ 40]::bigint[]) AS bytes, unnest(ARRAY[1, 3]) AS chunks;
CREATE INDEX grid ON all_reduce USING perfgrid (device, gpus, bytes, chunks) INCLUDE (latency);

SELECT is_empty($$SELECT * FROM all_reduce WHERE latency IS DISTINCT FROM
                  perfgrid_interpolate('grid', ARRAY[device], ARRAY[gpus, bytes, chunks])$$,
                'every row comes back, and series match exactly');
SELECT is(perfgrid_interpolate('grid', '{a}', '{3, 2560, 2}'), truth(3, 2560, 2), 'all axes are interpolated');
SELECT is(perfgrid_interpolate('grid', '{a, 4}', '{2560, 2}'), truth(4, 2560, 2), 'an integer in series picks its rows');
SELECT is(perfgrid_interpolate('grid', '{a, 3}', '{2560, 2}'), NULL, 'and is never interpolated');
SELECT is(perfgrid_interpolate('grid', '{a, 4, 4096, 3}', '{}'), truth(4, 4096, 3), 'with no axis left it is a look-up');
SELECT is(perfgrid_interpolate('grid', series, point), NULL, what || ' gives NULL')
FROM (VALUES ('{a}'::text[], '{1, 2560, 2}'::float8[], 'a point below the range'),
             ('{a}', '{3, 2560, 3.5}', 'a point above the range'), ('{b}', '{3, 2560, 2}', 'an unknown series'),
             ('{NULL}', '{3, 2560, 2}', 'NULL in series'), ('{a}', '{3, NULL, 2}', 'NULL in point')) AS cases(series, point, what);

SELECT throws_ok(format('SELECT perfgrid_interpolate(%s)', arguments), sqlstate, NULL, what || ' is an error')
FROM (VALUES ($$'grid', '{a}', '{3, 2560}'$$, '22023', 'a missing axis'),
             ($$'grid', '{}', '{1, 3, 2560, 2}'$$, '22023', 'a text column as an axis'),
             ($$'grid', '{{a}}', '{3, 2560, 2}'$$, '22023', 'a matrix'),
             ($$'grid', '{a}', '{3, NaN, 2}'$$, '22023', 'NaN'),
             ($$'grid', '{a, four}', '{2560, 2}'$$, '22P02', 'a word for an integer'),
             ($$'all_reduce', '{a}', '{1}'$$, '42809', 'a table'),
             ($$'pg_class_oid_index', '{a}', '{1}'$$, '42809', 'a B-tree'),
             ($$0, '{a}', '{1}'$$, '42P01', 'an index that does not exist')) AS cases(arguments, sqlstate, what);

INSERT INTO all_reduce VALUES ('a', 3, 2560, 2, NULL), ('a', 3, 2560, 2, 'NaN'), ('a', NULL, 2560, 2, 5), (NULL, 3, 2560, 2, 5);
SELECT is(perfgrid_interpolate('grid', '{a}', '{3, 2560, 2}'), truth(3, 2560, 2), 'rows with NULL or NaN are left out');
INSERT INTO all_reduce VALUES ('a', 3, 2560, 2, -5);
SELECT is(perfgrid_interpolate('grid', '{a}', '{3, 2560, 2}'), -5::float8, 'a new row answers at once');

CREATE INDEX no_names ON all_reduce USING perfgrid (bytes) INCLUDE (latency) WHERE device = 'A' AND gpus = 2 AND chunks = 1;
SELECT is(perfgrid_interpolate('no_names', '{}', '{2560}'), 10 * truth(2, 2560, 1), 'a partial index without text columns works');
SELECT results_eq($$SELECT perfgrid_interpolate(index, series, point)
                    FROM (VALUES ('grid'::regclass, '{A}'::text[], '{2, 1024, 3}'::float8[]), ('no_names', '{}', '{1024}'),
                                 ('grid', '{a}', '{2, 1024, 1}')) AS calls(index, series, point)$$,
                  ARRAY[50, 30, 3]::float8[], 'the index may change from row to row');

SELECT finish();
