-- The index follows its table through every kind of rebuild, and reuses the space that VACUUM frees.
SELECT no_plan();
SET enable_seqscan = off;
SET jit = off;

CREATE TABLE t (name text, x int, v float8) WITH (autovacuum_enabled = off);
CREATE INDEX grid ON t USING perfgrid (name, x) INCLUDE (v);
CREATE INDEX by_x ON t (x);
CREATE PROCEDURE load(series int, points int, prefix text = 's') LANGUAGE sql AS $$
    INSERT INTO t SELECT prefix || i % series, i, i FROM generate_series(1, points) i $$;

CREATE FUNCTION holds(series int, entries int, situation text) RETURNS text LANGUAGE sql AS $$
    SELECT is((s.series, s.entries, (SELECT count(v) FROM t WHERE name IS NOT NULL)),
              ($1::bigint, $2::bigint, $2::bigint), 'the index is sound and complete ' || situation)
    FROM perfgrid_stats('grid') s, perfgrid_verify('grid') $$;

SELECT holds(0, 0, 'when empty');
CALL load(10, 3000);
SELECT holds(10, 3000, 'after inserts');
SELECT is((pages * current_setting('block_size')::int, bytes),
          (pg_relation_size('grid'), pg_relation_size('grid')), 'pages and bytes are those of the file')
FROM perfgrid_stats('grid');

REINDEX INDEX grid;
SELECT holds(10, 3000, 'after REINDEX');
REINDEX INDEX CONCURRENTLY grid;
SELECT holds(10, 3000, 'after REINDEX CONCURRENTLY');
DELETE FROM t WHERE name = 's0';
SELECT is(entries, 3000::bigint, 'dead rows count until VACUUM') FROM perfgrid_stats('grid');
-- A rewrite keeps dead rows while an older transaction is open, even in another test's database.
DO $$
DECLARE
    deleted_before xid8 := pg_snapshot_xmax(pg_current_snapshot());
BEGIN
    WHILE (SELECT pg_snapshot_xmin(pg_current_snapshot())) < deleted_before LOOP
        PERFORM pg_sleep(0.05);
    END LOOP;
END $$;
VACUUM FULL t;
SELECT holds(9, 2700, 'after VACUUM FULL');
CLUSTER t USING by_x;
SELECT holds(9, 2700, 'after CLUSTER');
ALTER TABLE t ALTER x TYPE bigint, ALTER name TYPE varchar(300);
SELECT holds(9, 2700, 'after a change of types');
ALTER TABLE t ADD noise float8 DEFAULT random();
SELECT holds(9, 2700, 'after a rewrite for a new column');
ALTER TABLE t SET UNLOGGED;
SELECT holds(9, 2700, 'after SET UNLOGGED');
ALTER TABLE t SET LOGGED;
SELECT holds(9, 2700, 'after SET LOGGED');

BEGIN;
TRUNCATE t;
CALL load(2, 10);
TRUNCATE t;
CALL load(3, 10);
SELECT perfgrid_verify('grid') \gset
ROLLBACK;
SELECT holds(9, 2700, 'after TRUNCATE is rolled back');

DROP INDEX by_x;
DELETE FROM t WHERE x % 4 = 0;
UPDATE t SET noise = 0 WHERE x % 4 = 1;
SET min_parallel_index_scan_size = 0;
CREATE INDEX second ON t USING perfgrid (x) INCLUDE (v);
VACUUM (PARALLEL 2) t;
DROP INDEX second;
SELECT holds(9, 2100, 'after updates and a parallel VACUUM');
SELECT is(reltuples, 2100::real, 'VACUUM counts the entries') FROM pg_class WHERE relname = 'grid';

TRUNCATE t;
SELECT holds(0, 0, 'after TRUNCATE');
CALL load(10000, 30000);
SELECT cmp_ok(bytes / series, '<', 300::bigint, 'a small series takes bytes, not a page')
FROM perfgrid_stats('grid');
SET maintenance_work_mem = '1MB';
REINDEX INDEX grid;
SELECT holds(10000, 30000, 'after a build that runs out of maintenance_work_mem');

-- As an index's predicate, it looks at the build's memory now and then.
CREATE FUNCTION watch_memory(x bigint) RETURNS bool IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
    IF x % 500 = 0 THEN
        ASSERT (SELECT total_bytes FROM pg_backend_memory_contexts WHERE name = 'perfgrid build') <= 1024 * 1024;
    END IF;
    RETURN true;
END $$;
SELECT lives_ok('CREATE INDEX watched ON t USING perfgrid (name, x) INCLUDE (v) WHERE public.watch_memory(x)',
                'a build stays within maintenance_work_mem');
DROP INDEX watched;

-- A statement cancels itself just as it turns to the index, of which it would read 10,000 series.
CREATE FUNCTION cancel(int) RETURNS bool STABLE LANGUAGE internal AS 'pg_cancel_backend';
CREATE FUNCTION reads_until_cancelled(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE before bigint := pg_stat_get_xact_blocks_fetched('grid'::regclass);
BEGIN
    EXECUTE format('SELECT FROM (SELECT pg_backend_pid() AS pid OFFSET 0) me, LATERAL (%s OFFSET 0) work', query);
    RETURN NULL;
EXCEPTION WHEN query_canceled THEN
    RETURN pg_stat_get_xact_blocks_fetched('grid'::regclass) - before;
END $$;
SELECT cmp_ok(reads_until_cancelled(query), '<', 10::bigint, work || ' stops at once when cancelled')
FROM (VALUES ('a scan', 'SELECT v FROM t WHERE x = -cancel(pid)::int'),
             ('perfgrid_verify', 'SELECT FROM perfgrid_verify(CASE WHEN cancel(pid) THEN ''grid''::regclass END)'),
             ('perfgrid_stats', 'SELECT FROM perfgrid_stats(CASE WHEN cancel(pid) THEN ''grid''::regclass END)'))
    AS cases (work, query);

-- The statements of twenty rounds, each of which deletes some rows, vacuums and loads others.
CREATE FUNCTION rounds(deleted text, loaded text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT replace(statement, 'ROUND', round::text)
    FROM generate_series(1, 20) round,
         unnest(ARRAY['DELETE FROM t WHERE ' || deleted, 'VACUUM t', 'CALL ' || loaded])
             WITH ORDINALITY s (statement, step)
    ORDER BY round, step $$;

TRUNCATE t;
CALL load(3, 4000);
SELECT pg_relation_size('grid') AS first_size \gset
SELECT rounds('true', 'load(3, 4000)') \gexec
SELECT holds(3, 4000, 'after twenty reloads');
SELECT cmp_ok(pg_relation_size('grid'), '<=', 2::bigint * :first_size, 'reloading reuses space');

TRUNCATE t;
CALL load(500, 1000);
SELECT pg_relation_size('grid') AS first_size \gset
SELECT rounds('true', 'load(500, 1000, ''ROUND/'')') \gexec
SELECT holds(500, 1000, 'after twenty reloads under new names');
SELECT cmp_ok(pg_relation_size('grid'), '<=', 2::bigint * :first_size, 'so does reloading under new names');

TRUNCATE t;
CALL load(500, 1000, '-1/');
CALL load(500, 1000, '0/');
SELECT pg_relation_size('grid') AS first_size \gset
SELECT rounds('name LIKE ROUND - 2 || ''/%''', 'load(500, 1000, ''ROUND/'')') \gexec
SELECT holds(1000, 2000, 'after the older half is replaced twenty times');
SELECT cmp_ok(pg_relation_size('grid'), '<=', 2::bigint * :first_size, 'so does replacing the older half');

SELECT finish();
