# Scans, the verifier and concurrent builds stay right while writers and VACUUM churn a table whose
# series come and go: on the primary, on a standby that checks each replayed page, and once promoted.
use strict;
use warnings;
use KernelperfNode qw(start_node start_standby start_pgbench verify_indexes verify_and_stop);
use Test::More;

my $seconds = $ENV{CHURN_SECONDS} // 3;
my $primary = start_node('primary', allows_streaming => 1, conf => <<~'EOF');
    autovacuum = off
    wal_keep_size = 4GB
    EOF

$primary->safe_psql('postgres', <<~'EOF');
    CREATE TABLE t (name text, kind text, x int, v float8, note int)
        WITH (vacuum_index_cleanup = on, vacuum_truncate = off);
    CREATE INDEX grid ON t USING perfgrid (name, kind, x) INCLUDE (v);
    INSERT INTO t SELECT 's' || i % 40, 'steady', i, i FROM generate_series(1, 1000) i;
    INSERT INTO t SELECT 'large', 'k0', i, i FROM generate_series(1, 1000) i;

    -- Stable, so that all three scans share the caller's snapshot.
    CREATE FUNCTION digest(clause text) RETURNS text STABLE LANGUAGE plpgsql AS $$
    DECLARE result text;
    BEGIN
        EXECUTE 'SELECT concat(count(*), sum(hashtext(t::text))) FROM t WHERE ' || clause INTO result;
        RETURN result;
    END $$;
    CREATE FUNCTION by_table(clause text) RETURNS text STABLE LANGUAGE sql
        SET enable_indexscan = off SET enable_bitmapscan = off AS 'SELECT digest(clause)';
    CREATE FUNCTION by_index(clause text) RETURNS text STABLE LANGUAGE sql
        SET enable_seqscan = off SET enable_bitmapscan = off AS 'SELECT digest(clause)';
    CREATE FUNCTION by_bitmap(clause text) RETURNS text STABLE LANGUAGE sql
        SET enable_seqscan = off SET enable_indexscan = off AS 'SELECT digest(clause)';
    CREATE FUNCTION compare(clause text) RETURNS void STABLE LANGUAGE plpgsql SET jit = off AS $$
    BEGIN
        ASSERT by_index(clause) = by_table(clause), 'a plain scan differs on ' || clause;
        ASSERT by_bitmap(clause) = by_table(clause), 'a bitmap scan differs on ' || clause;
    END $$;
    EOF

# A client updates and deletes only its own rows, so that writers cannot deadlock.
my @writers = (<<~'INSERT', <<~'DELETE', <<~'ABORT', 'VACUUM (SKIP_LOCKED) t');
    \set s random(0, 39)
    INSERT INTO t SELECT 's' || (:s + i % 3), 'k' || i % 2, i, random(), :client_id
    FROM generate_series(1, 1 + :s) i;
    INSERT INTO t SELECT 'large', 'k0', i, random(), :client_id FROM generate_series(1, 4 * :s) i;
    INSERT
    \set s random(0, 9)
    UPDATE t SET x = x + 1 WHERE name = 's' || :s + 10 AND note = :client_id;
    DELETE FROM t WHERE name LIKE '%' || :s AND note = :client_id;
    DELETE FROM t WHERE x % 10 = :s AND note = :client_id;
    DELETE
    BEGIN;
    INSERT INTO t SELECT md5(random()::text), 'k0', i, i FROM generate_series(1, 10) i;
    ROLLBACK;
    ABORT
my @readers = (<<~'COMPARE', q{SELECT perfgrid_verify('grid')});
    \set s random(0, 39)
    SELECT compare(format('name = %L AND kind = ''k0''', 's' || :s)), compare('x >= ' || :s),
           compare('name = ''large''');
    COMPARE

sub start_load {
    my ($node, $clients, @scripts) = @_;
    return start_pgbench($node, [ "--client=$clients", "--time=$seconds" ], @scripts);
}

sub succeeds {
    my ($load, $behaviour) = @_;
    my ($success, $output) = $load->();
    return ok($success && $output =~ /actually processed: [1-9]/, $behaviour) || diag $output;
}

my $writing = start_load($primary, 3, @writers);
my $reading = start_load($primary, 2, @readers);
succeeds($reading, 'scans and the verifier agree with the table beside writers and VACUUM');
succeeds($writing, 'writers and VACUUM run side by side');

$writing = start_load($primary, 3, @writers);
$primary->safe_psql('postgres', <<~'EOF' x 3);
    CREATE INDEX CONCURRENTLY second ON t USING perfgrid (kind, name, x) INCLUDE (v);
    SELECT perfgrid_verify('second');
    REINDEX INDEX CONCURRENTLY grid;
    SELECT perfgrid_verify('grid');
    DROP INDEX CONCURRENTLY second;
    EOF
succeeds($writing, 'writers run on during CREATE INDEX CONCURRENTLY and REINDEX CONCURRENTLY');
verify_indexes($primary, 'after concurrent builds');

$primary->safe_psql('postgres', <<~'EOF');
    \copy gemm_perf FROM 'data/gemm_a100_sglang_0.5.8.csv' CSV HEADER
    \copy moe_perf FROM 'data/moe_a100_vllm_0.12.0.csv' CSV HEADER
    CREATE VIEW answers AS
    SELECT gemm_latency('A100-SXM4-80GB', 'sglang', 'float16', tokens, 4096, 4096) AS gemm,
           moe_latency('A100-SXM4-80GB', 'vllm', 'float16', tokens, 4096, 14336, 2, 8) AS moe
    FROM generate_series(1, 99, 7) tokens;
    EOF
my $remeasure = <<~'EOF';
    UPDATE gemm_perf SET latency = latency * 1.001 WHERE n = 4096 AND k = 4096 AND m < 99 AND m % 2 = :client_id;
    UPDATE moe_perf SET latency = latency * 1.001
    WHERE inter_size = 14336 AND moe_tp_size = 1 AND moe_ep_size = 1 AND num_tokens % 2 = :client_id;
    VACUUM (SKIP_LOCKED, INDEX_CLEANUP on, TRUNCATE false) gemm_perf, moe_perf;
    EOF
my $answers = 'SELECT array_agg(answers) FROM answers WHERE gemm > 0 AND moe > 0';
my $first_answers = $primary->safe_psql('postgres', $answers);

$primary->append_conf('postgresql.conf', 'wal_consistency_checking = generic');
$primary->reload;
my $standby = start_standby('standby', $primary, 'max_standby_streaming_delay = -1');
$writing = start_load($primary, 2, @writers, $remeasure);
$reading = start_load($standby, 2, @readers, $answers);
succeeds($reading, 'scans and the verifier agree with the table on a standby during replay');
succeeds($writing, 'the primary takes writes meanwhile');

$primary->safe_psql('postgres', $remeasure =~ s/:client_id/0/gr);
isnt($primary->safe_psql('postgres', $answers), $first_answers, 'the writes change the latencies');

my $everything = "SELECT by_index('x > 0'), perfgrid_stats('grid'), ($answers)";
$primary->safe_psql('postgres', 'CHECKPOINT');    # flushes what VACUUM has logged
my $expected = $primary->safe_psql('postgres', $everything);
$primary->wait_for_catchup($standby);
is($standby->safe_psql('postgres', $everything), $expected, 'the standby has the same index and latencies');

$standby->promote;
is($standby->safe_psql('postgres', $everything), $expected, 'and has them after promotion');
succeeds(start_pgbench($standby, [qw(--client=3 --transactions=60)], @writers, @readers),
    'the promoted standby takes writes and VACUUM');

verify_and_stop($primary, $standby);
done_testing();
