-- Seeded random WHERE clauses return the same rows by plain scan, by bitmap scan and with no index.
SELECT no_plan();
SELECT setseed(0.25) \gset
SET jit = off;

CREATE FUNCTION pick(VARIADIC choices anycompatiblearray) RETURNS anycompatible LANGUAGE sql
    AS 'SELECT choices[1 + floor(random() * cardinality(choices))::int]';
CREATE FUNCTION any_name() RETURNS text LANGUAGE sql
    RETURN pick('a', 'A', 'a ', 'ab', '', 'é', E'\x01', repeat('x', 300), NULL);
CREATE FUNCTION any_number(bits int) RETURNS bigint LANGUAGE sql
    RETURN pick(0, 1, 2, -1, 127, 128, 16384, 2::numeric ^ (bits - 1) - 1, -(2::numeric ^ (bits - 1)), NULL);

CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, a text, b varchar, x int2, y int4, z int8, v float8)
    WITH (autovacuum_enabled = off);
CREATE PROCEDURE add_rows(count int) LANGUAGE sql AS $$
    INSERT INTO t (a, b, x, y, z, v)
    SELECT any_name(), any_name(), any_number(16), any_number(32), any_number(64),
           pick(random(), '-0', 'NaN', 'Infinity', '-Infinity', '5e-324', NULL)
    FROM generate_series(1, count) $$;

CREATE FUNCTION any_condition() RETURNS text LANGUAGE sql RETURN pick(
    format('%s = %L', pick('a', 'b'), coalesce(any_name(), 'absent')),
    format('a = %L AND b = %L', coalesce(any_name(), repeat('long', 900)), coalesce(any_name(), 'a')),
    format('a = (SELECT %L::text) AND b IS NULL', any_name()),
    format('%s IN (%L, %L, ''a'')', pick('a', 'b'), any_name(), any_name()),
    format('%s IS %s NULL', pick('a', 'b', 'x', 'y', 'z'), pick('', 'NOT')),
    format('%s %s (SELECT %s)', pick('x', 'y', 'z'), pick('<', '<=', '=', '>=', '>'),
           pick(format('%L::int2', any_number(16)), format('%L::int4', any_number(32)),
                format('%L::int8', any_number(64)))),
    format('%L::int8 < %s', coalesce(any_number(64), 5), pick('x', 'y', 'z')),
    format('%s = ANY (ARRAY[%L, %L]::int8[])', pick('x', 'y', 'z'), any_number(16), any_number(64)));

CREATE FUNCTION any_clause() RETURNS text LANGUAGE sql RETURN pick(
    any_condition(),
    any_condition() || ' AND ' || any_condition(),
    any_condition() || ' AND ' || any_condition() || ' AND ' || any_condition(),
    any_condition() || ' OR ' || any_condition());

CREATE FUNCTION rows_by(scan text, clause text, OUT ids int[], OUT indexed bool) LANGUAGE plpgsql AS $$
DECLARE
    query text := 'SELECT array_agg(id ORDER BY id) FROM t WHERE ' || clause;
    plan json;
BEGIN
    PERFORM set_config('enable_' || kind, (kind = scan)::text, true)
    FROM unnest('{seqscan,indexscan,bitmapscan}'::text[]) kind;
    EXECUTE query INTO ids;
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    indexed := plan::text LIKE '%Index Cond%';
END $$;

CREATE FUNCTION scans_agree(situation text) RETURNS SETOF text LANGUAGE sql AS $$
    WITH clauses AS MATERIALIZED (SELECT any_clause() AS clause FROM generate_series(1, 120)),
    results AS MATERIALIZED (
        SELECT clause, scan, got.indexed, got.ids, want.ids AS wanted
        FROM clauses, rows_by('seqscan', clause) want,
             unnest('{indexscan,bitmapscan}'::text[]) scan, rows_by(scan, clause) got)
    SELECT is(array_agg(scan || ': ' || clause) FILTER (WHERE ids IS DISTINCT FROM wanted), NULL,
              'scans agree with the table ' || situation) FROM results
    UNION ALL
    SELECT cmp_ok(count(*) FILTER (WHERE indexed AND ids IS NOT NULL), '>', 100::bigint,
                  'most of them used the index and found rows') FROM results $$;

CALL add_rows(2000);
CREATE INDEX grid ON t USING perfgrid (a, b, x, y, z) INCLUDE (v);
SELECT scans_agree('after a build');

CALL add_rows(2000);
UPDATE t SET a = any_name(), z = any_number(64) WHERE id % 7 = 0;
SELECT scans_agree('after inserts and updates');

DELETE FROM t WHERE id % 3 = 0 OR a = 'a' OR b IS NULL;
VACUUM t;
CALL add_rows(1000);
SELECT scans_agree('after VACUUM has freed slots and new rows have taken them');

SELECT finish();
