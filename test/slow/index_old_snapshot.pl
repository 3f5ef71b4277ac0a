# With old_snapshot_threshold, which PostgreSQL had until 17, a scan under an expired snapshot fails
# once the index has changed, even if it visits no row of the table.
use strict;
use warnings;
use KernelperfNode qw(start_node verify_and_stop);
use Test::More;

my $node = start_node('old_snapshot', conf => 'autovacuum = off');
if (!$node->safe_psql('postgres', q{SELECT name FROM pg_settings WHERE name = 'old_snapshot_threshold'})) {
    plan skip_all => 'snapshots do not expire on this server';
}
$node->append_conf('postgresql.conf', 'old_snapshot_threshold = 0');
$node->restart;
$node->safe_psql('postgres', <<~'EOF');
    CREATE TABLE t AS SELECT 'a' AS name, x, 1::float8 AS v FROM generate_series(1, 100) x;
    CREATE INDEX ON t USING perfgrid (name, x) INCLUDE (v);
    EOF

# At a threshold of 0, a snapshot expires after five seconds.
local $ENV{OTHER_SESSION} = $node->connstr('postgres');
my (undef, $rows, $error) = $node->psql('postgres', <<~'EOF');
    SET enable_seqscan = off;
    BEGIN ISOLATION LEVEL REPEATABLE READ;
    SELECT count(v) FROM t WHERE name = 'a';
    \! psql -Xq -c "INSERT INTO t VALUES ('b', 1, 1)" -c 'DO $$ BEGIN PERFORM pg_sleep(6); END $$' -c 'VACUUM t' "$OTHER_SESSION"
    SELECT count(v) FROM t WHERE name = 'absent';
    EOF
is($rows, 100, 'only the scan before VACUUM answers');
like($error, qr/snapshot too old/, 'the scan after it fails');

verify_and_stop($node);
done_testing();
