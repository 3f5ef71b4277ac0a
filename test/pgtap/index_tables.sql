-- perfgrid serves users' own tables of many shapes, and tells only those who may read them.
SELECT no_plan();
SET jit = off;

CREATE FUNCTION plan_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN plan;
END $$;

CREATE FUNCTION finds(index regclass, query text, wanted bigint, behaviour text) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE got bigint;
BEGIN
    PERFORM perfgrid_verify(index);
    EXECUTE query INTO got;
    RETURN is((got, plan_of(query) LIKE format('%%"Index Name": "%s"%%', index)), (wanted, true), behaviour);
END $$;

SELECT is(bool_and(amvalidate(c.oid)) AND count(*) = 4, true, 'the operator classes are valid')
FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE amname = 'perfgrid';

CREATE DOMAIN milliseconds AS float8 CHECK (VALUE > 0);
CREATE TABLE t (name text, x bigint, v milliseconds);
ALTER TABLE t ALTER name SET STORAGE external;
INSERT INTO t SELECT 'S' || i % 10, i * 10000000000, i FROM generate_series(1, 1000) i;

CREATE INDEX no_names ON t USING perfgrid (x) INCLUDE (v);
SELECT finds('no_names', 'SELECT count(v) FROM t WHERE x > 9900000000000', 10, 'an index needs no text column');
DROP INDEX no_names;

CREATE INDEX no_axes ON t USING perfgrid (name COLLATE "POSIX") INCLUDE (v);
SELECT finds('no_axes', $$SELECT count(v) FROM t WHERE name = 'S3' COLLATE "POSIX"$$, 100,
             'an index needs no integer column, and takes a collation');
DROP INDEX no_axes;

SELECT EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu') AS has_icu \gset
\if :has_icu
CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE loose AS SELECT name COLLATE any_case, v FROM t;
SELECT throws_ok('CREATE INDEX ON loose USING perfgrid (name) INCLUDE (v)', '0A000',
                 'perfgrid does not support nondeterministic collations', 'a nondeterministic collation is refused');
CREATE INDEX exact ON loose USING perfgrid (name COLLATE "C") INCLUDE (v);
SET enable_seqscan = off;
SELECT is(count(v), 100::bigint, 'an index in another collation does not change what its column matches')
FROM loose WHERE name = 's3';
RESET enable_seqscan;
\else
SELECT skip('this server has no ICU, and so no nondeterministic collation', 2);
\endif

CREATE INDEX computed ON t USING perfgrid (lower(name), (x / 10000000000)) INCLUDE (v);
INSERT INTO t VALUES ('s3', 1, 1);
SELECT finds('computed', $$SELECT count(v) FROM t WHERE lower(name) = 's3' AND x / 10000000000 < 20$$, 3,
             'columns may be expressions');
DROP INDEX computed;

CREATE INDEX partial ON t USING perfgrid (name, x) INCLUDE (v) WHERE v <= 50;
INSERT INTO t VALUES ('S3', 1, 2), ('S3', 1, 200);
SELECT finds('partial', $$SELECT count(v) FROM t WHERE name = 'S3' AND v <= 50$$, 6, 'an index may be partial');
SELECT is(entries, 52::bigint, 'a partial index holds only its rows') FROM perfgrid_stats('partial');

VACUUM t;
DELETE FROM t WHERE v = 1;
SET enable_bitmapscan = off;
SELECT finds('partial', 'SELECT count(*) FROM t WHERE v <= 50', 50, 'a scan that needs no column counts right');
RESET enable_bitmapscan;
DROP INDEX partial;

CREATE INDEX grid ON t USING perfgrid (name, x) INCLUDE (v);
INSERT INTO t VALUES (repeat('x', 2046), 1, 1);
ALTER TABLE t ALTER name SET STORAGE extended;
INSERT INTO t VALUES (repeat('x', 2046), 2, 1);
SELECT is(array_agg(pg_column_compression(name) IS NOT NULL ORDER BY x) || (pg_relation_size(reltoastrelid) > 0),
          '{f,t,t}', 'one long name is stored out of line, and one compressed')
FROM t, pg_class WHERE length(name) > 100 AND relname = 't' GROUP BY reltoastrelid;
SELECT finds('grid', $$SELECT count(v) FROM t WHERE name = (SELECT name FROM t WHERE x = 2)$$, 2,
             'toasted names are one series');
REINDEX INDEX grid;
SELECT finds('grid', $$SELECT count(v) FROM t WHERE name = repeat('x', 2046)$$, 2, 'also after a build');

SELECT format('CREATE TABLE wide AS SELECT %s, NULL::float8 AS v FROM generate_series(1, 200) i',
              string_agg(format('nullif(-i::int8, -%s) AS c%1$s', c), ', ')),
       format('CREATE INDEX widest ON wide USING perfgrid (%s) INCLUDE (v)', string_agg('c' || c, ', ')),
       'INSERT INTO wide TABLE wide'
FROM generate_series(1, 31) c \gexec
SELECT finds('widest', 'SELECT count(c1) FROM wide WHERE c31 IS NULL AND c30 = -31', 2,
             'an index may have as many columns as PostgreSQL allows');

CREATE TABLE parted (LIKE t) PARTITION BY LIST (name);
CREATE TABLE part1 PARTITION OF parted FOR VALUES IN ('S1');
CREATE INDEX ON parted USING perfgrid (name, x) INCLUDE (v);
CREATE TABLE part2 PARTITION OF parted DEFAULT;
INSERT INTO parted TABLE t;
SELECT finds('part2_name_x_v_idx', $$SELECT count(v) FROM parted WHERE name = 'S2'$$, 100,
             'partitions inherit the index');

CREATE MATERIALIZED VIEW kept AS TABLE t;
CREATE INDEX on_view ON kept USING perfgrid (name, x) INCLUDE (v);
REFRESH MATERIALIZED VIEW kept;
SELECT finds('on_view', $$SELECT count(v) FROM kept WHERE name = 'S2'$$, 100, 'a materialized view takes one');

CREATE TEMP TABLE brief (LIKE t) ON COMMIT DELETE ROWS;
CREATE INDEX on_temp ON brief USING perfgrid (name, x) INCLUDE (v);
INSERT INTO brief TABLE t;
BEGIN;
INSERT INTO brief SELECT * FROM t WHERE v <= 100;
SELECT finds('on_temp', $$SELECT count(v) FROM brief WHERE name = 'S2'$$, 10,
             'a temporary table takes one, which each commit empties');
COMMIT;

CREATE TABLE distinct_points (name text, x int, v float8,
                              EXCLUDE USING perfgrid (name WITH =, x WITH =) INCLUDE (v));
SELECT lives_ok($$INSERT INTO distinct_points VALUES ('a', 1, 1), ('a', 2, 1), ('b', 1, 1)$$,
                'an exclusion constraint takes distinct points');
SELECT throws_ok($$INSERT INTO distinct_points VALUES ('a', 2, 5)$$, '23P01', NULL, 'and refuses a repeat');

BEGIN;
SET LOCAL enable_seqscan = off;
SET LOCAL enable_bitmapscan = off;
DECLARE both_ways SCROLL CURSOR FOR SELECT v FROM t WHERE name = 'S2';
FETCH 1 FROM both_ways \gset first_
MOVE 50 FROM both_ways;
FETCH RELATIVE -50 FROM both_ways \gset again_
SELECT is(:again_v, :first_v, 'a cursor over the index scrolls back');

-- The backend's memory is measured within one nested loop, near its start and near its end.
CREATE FUNCTION memory() RETURNS numeric LANGUAGE sql AS 'SELECT sum(total_bytes) FROM pg_backend_memory_contexts';
SELECT cmp_ok(max(used) - min(used), '<', 100000::numeric, 'memory stays flat over 50,000 rescans')
FROM (SELECT CASE WHEN i % 10000 = 0 THEN memory() END AS used
      FROM (SELECT generate_series(1, 50000) AS i) outer_rows,
           LATERAL (SELECT v FROM t WHERE name = 'S' || i % 10 AND x > i LIMIT 1) inner_row) samples;
COMMIT;

CREATE ROLE index_reader;
GRANT USAGE ON SCHEMA public TO index_reader;
CREATE FUNCTION as_reader(function text) RETURNS void LANGUAGE plpgsql SET role = index_reader
    AS $$ BEGIN EXECUTE format('SELECT %I(''grid'')', function); END $$;
CREATE VIEW calls AS
    SELECT format('SELECT as_reader(%L)', f) AS call, f FROM unnest('{perfgrid_verify,perfgrid_stats}'::text[]) f;

GRANT SELECT (name) ON t TO index_reader;
SELECT throws_ok(call, '42501', NULL, f || ' needs SELECT on the whole table') FROM calls;
GRANT SELECT ON t TO index_reader;
SELECT lives_ok(call, f || ' needs no more') FROM calls;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
SELECT throws_ok(call, '42501', NULL, f || ' refuses a caller under row-level security') FROM calls;

CREATE FUNCTION who(text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN current_user; END $$;
ALTER TABLE t OWNER TO index_reader;
CREATE INDEX by_user ON t USING perfgrid (who(name)) INCLUDE (v);
SELECT lives_ok($$SELECT perfgrid_verify('by_user')$$, 'the verifier runs expressions as the table''s owner');
ALTER TABLE t OWNER TO current_user;
SELECT throws_ok($$SELECT perfgrid_verify('by_user')$$, 'XX002', NULL,
                 'the verifier finds an expression that is not immutable');
DROP OWNED BY index_reader;
DROP ROLE index_reader;

SELECT finish();
