# Scans of perfgrid take part in serializable isolation, and a paused one survives VACUUM's reuse of
# the very pages and table slots that it was about to read.

# One row to a page, as VACUUM leaves alone the page that the paused scan has pinned.
setup
{
    CREATE TABLE t (name text, x int, v float8, padding char(500) DEFAULT '')
        WITH (autovacuum_enabled = off, fillfactor = 10);
    CREATE INDEX grid ON t USING perfgrid (name, x) INCLUDE (v);
    INSERT INTO t SELECT 'a', i, 1 FROM generate_series(1, 10) i;
}

teardown { DROP TABLE t; }

session reader
setup { SET enable_seqscan = off; SET enable_bitmapscan = off; }
step r_begin { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step r_count_b { SELECT count(v) FROM t WHERE name = 'b'; }
step r_insert_c { INSERT INTO t VALUES ('c', 1, 1); }
step r_open { BEGIN; DECLARE paused CURSOR FOR SELECT name, v FROM t WHERE x > 0 AND x < 12; FETCH 1 FROM paused; }
step r_step { FETCH 1 FROM paused; }
step r_fetch { FETCH ALL FROM paused; }
step r_commit { COMMIT; }

session writer
setup { SET enable_seqscan = off; SET enable_indexscan = off; }
step w_begin { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step w_count_c { SELECT count(v) FROM t WHERE name = 'c'; }
step w_insert_b { INSERT INTO t VALUES ('b', 1, 1); }
step w_commit { COMMIT; }
step w_abort { BEGIN; INSERT INTO t SELECT name, i, 0 FROM unnest(ARRAY['a', 'gone']) name, generate_series(1, 300) i; ROLLBACK; }
step w_add { INSERT INTO t VALUES ('a', 11, 2), ('newest', 1, 3); }
step w_vacuum { VACUUM (TRUNCATE false) t; }
step w_refill { INSERT INTO t SELECT name, i, 0 FROM unnest(ARRAY['a', 'other']) name, generate_series(1, 300) i; }
step w_stats { SELECT series, entries FROM perfgrid_stats('grid'), perfgrid_verify('grid'); }

# Write skew, by a plain scan and a bitmap scan of series that do not exist yet.
permutation r_begin w_begin r_count_b w_count_c r_insert_c w_insert_b r_commit w_commit

# The scan waits in the newest series, and the next in the chain is removed.
permutation w_abort w_add r_open w_vacuum w_stats w_refill r_fetch r_commit

# The scan waits in the newest chunk of a series, and older chunks are removed.
permutation w_abort w_add r_open r_step w_vacuum w_stats w_refill r_fetch r_commit
