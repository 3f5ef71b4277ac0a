-- The plans that use perfgrid, and what it says to what it cannot serve.
CREATE SCHEMA index_test;
SET search_path = index_test, public;
CREATE TABLE t (device text, kernel text, tokens int, width bigint, ms float8);
INSERT INTO t SELECT 'gpu' || i % 50, 'k' || i % 7, i % 1000, i, i FROM generate_series(1, 20000) i;
CREATE INDEX grid ON t USING perfgrid (device, kernel, tokens, width) INCLUDE (ms);
ANALYZE t;

-- Selective clauses use the index, and others do not.
EXPLAIN (COSTS OFF) SELECT ms FROM t WHERE device = 'gpu1' AND kernel = 'k1' AND tokens = 1;
EXPLAIN (COSTS OFF) SELECT ms FROM t WHERE device = 'gpu1';
EXPLAIN (COSTS OFF) SELECT ms FROM t WHERE kernel = 'k1' AND width < 500;
EXPLAIN (COSTS OFF) SELECT ms FROM t WHERE tokens > 10;
EXPLAIN (COSTS OFF) SELECT count(*) FROM t;
SELECT series, entries FROM perfgrid_stats('grid');

-- Definitions
CREATE INDEX bad ON t USING perfgrid (tokens, device) INCLUDE (ms);
CREATE INDEX bad ON t USING perfgrid (device, tokens);
CREATE INDEX bad ON t USING perfgrid (device, tokens) INCLUDE (width);
CREATE INDEX bad ON t USING perfgrid (device, tokens) INCLUDE (ms, width);
CREATE INDEX bad ON t USING perfgrid (device, ms);
CREATE INDEX bad ON t USING perfgrid (device, tokens) INCLUDE (ms) WITH (fillfactor = 50);
CREATE UNIQUE INDEX bad ON t USING perfgrid (device, tokens) INCLUDE (ms);

-- Text that is too long
INSERT INTO t VALUES (repeat('x', 2000), repeat('y', 44), 1, 1, 1);
INSERT INTO t VALUES (repeat('x', 2000), repeat('y', 45), 1, 1, 1);

-- Operator classes
CREATE OPERATOR CLASS date_ops FOR TYPE date USING perfgrid AS OPERATOR 3 =;
CREATE OPERATOR CLASS few_ops FOR TYPE int USING perfgrid AS OPERATOR 3 =;
CREATE OPERATOR CLASS like_ops FOR TYPE text USING perfgrid AS OPERATOR 3 ~~;
CREATE OPERATOR CLASS ordered_ops FOR TYPE text USING perfgrid AS OPERATOR 1 <, OPERATOR 3 =;
SELECT opcname, amvalidate(oid) FROM pg_opclass
WHERE opcnamespace = 'index_test'::regnamespace ORDER BY opcname;
CREATE INDEX bad ON t USING perfgrid (device like_ops) INCLUDE (ms);

-- What is not a perfgrid index, or not one that can be read
CREATE INDEX tree ON t (tokens);
CREATE TABLE parted (LIKE t) PARTITION BY LIST (device);
CREATE INDEX parted_grid ON parted USING perfgrid (device, tokens) INCLUDE (ms);
CREATE INDEX CONCURRENTLY failed ON t USING perfgrid (device, repeat(kernel, 2)) INCLUDE (ms);
SELECT perfgrid_verify('t');
SELECT perfgrid_verify('tree');
SELECT perfgrid_verify(0);
SELECT perfgrid_stats('parted_grid');
SELECT perfgrid_verify('failed');

SET client_min_messages = warning;
DROP SCHEMA index_test CASCADE;
