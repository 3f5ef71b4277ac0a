# A warm cache follows rows that arrive by other ways than a plain commit: by a prepared
# transaction, by a standby's replay, and by logical replication.
use strict;
use warnings;
use KernelperfNode qw(start_node start_standby verify_and_stop);
use Test::More;

my $primary = start_node('primary', allows_streaming => 'logical', conf => <<~'EOF');
    max_prepared_transactions = 2
    synchronous_standby_names = absent
    synchronous_commit = local
    kernelperf.on_missing = quiet
    EOF
$primary->safe_psql('postgres', <<~'EOF');
    CREATE ROLE regress_analyst;
    GRANT SELECT ON gemm_perf TO regress_analyst;
    CREATE PUBLICATION measurements FOR TABLE gemm_perf;
    CREATE DATABASE subscriber;
    EOF
$primary->safe_psql('subscriber', 'CREATE EXTENSION kernelperf');

# What gemm_latency and perfgrid_interpolate say, or both if they differ.
sub answer {
    my ($session) = @_;
    return $session->query_safe(<<~'EOF');
        SELECT string_agg(DISTINCT coalesce(latency::text, 'none'), ' but ')
        FROM unnest(ARRAY[gemm_latency('gpu', 'fw', 'fp8', 8, 16, 32),
                          perfgrid_interpolate('gemm_perf_grid', '{gpu,fw,fp8,1,k}', '{8,16,32}')]) latency
        EOF
}

sub write_rows { return $primary->safe_psql('postgres', shift) }
sub insert { return "INSERT INTO gemm_perf VALUES ('fw', '1', 'gpu', 'gemm', 'k', 'fp8', 8, 16, 32, $_[0]);" }
sub update { return "UPDATE gemm_perf SET latency = $_[0];" }

write_rows(insert(1));
my $session = $primary->background_psql('postgres');
$session->query_safe('BEGIN;' . update(2));
is(answer($session), 2, 'a transaction sees its write');
$session->query_safe(q{PREPARE TRANSACTION 'first'});
is(answer($session), 1, 'its backend no longer does once it is prepared');
write_rows(q{COMMIT PREPARED 'first'});
is(answer($session), 2, 'and does again after COMMIT PREPARED');
write_rows('BEGIN;' . update(3) . q{PREPARE TRANSACTION 'second'; VACUUM gemm_perf});
is(answer($session), 2, 'a prepared write stays unseen through VACUUM');
write_rows(q{ROLLBACK PREPARED 'second'; VACUUM (INDEX_CLEANUP on) gemm_perf});
is(answer($session), 2, 'and after ROLLBACK PREPARED');

# A snapshot lists a transaction twice while its PREPARE waits for a synchronous standby.  So
# another can commit, and leave as many running as before.
my ($writer, $preparer) = map { $primary->background_psql('postgres') } 1 .. 2;
my $waiting = q{FROM pg_stat_activity WHERE wait_event = 'SyncRep'};
$writer->query_safe('BEGIN;' . update(3));
$preparer->query_safe('BEGIN; SET LOCAL synchronous_commit = on; SELECT pg_current_xact_id()');
write_rows('SELECT pg_current_xact_id()');
$session->query_safe('BEGIN');
is(answer($session), 2, 'a write is hidden while two transactions run');
$preparer->query_until(qr/sent/, "\\echo sent\nPREPARE TRANSACTION 'third';\n");
$primary->poll_query_until('postgres', "SELECT count(*) = 1 $waiting") or die "PREPARE does not wait\n";
$writer->query_safe('COMMIT');
is(answer($session), 3, 'a commit is seen while another transaction is being prepared');
write_rows("SELECT pg_cancel_backend(pid) $waiting");
$_->quit for $writer, $preparer;
$session->query_safe('COMMIT');
write_rows(q{ROLLBACK PREPARED 'third';} . update(2));

my $standby = start_standby('standby', $primary, 'max_standby_streaming_delay = -1');
my $reader = $standby->background_psql('postgres');
$reader->query_safe('SET ROLE regress_analyst; BEGIN READ ONLY');
is(answer($reader), 2, 'a standby answers the first call of a role with SELECT alone');

sub replay {
    write_rows(shift);
    $primary->wait_for_catchup($standby, 'replay', $primary->lsn('flush'));
    return;
}

# A later transaction ends first, so that the commit changes only the list of running ones.
$session->query_safe('BEGIN;' . update(4));
replay('CREATE TABLE later ()');
is(answer($reader), 2, 'a standby hides a write that is replayed but not committed');
$session->query_safe('COMMIT');
replay('SELECT');
is(answer($reader), 4, 'and shows it after the commit');
$reader->query_safe('COMMIT');
replay('DELETE FROM gemm_perf; VACUUM (INDEX_CLEANUP on) gemm_perf;' . insert(5));
is(answer($reader), 5, 'a standby follows VACUUM and a new row in the same place');
replay('TRUNCATE gemm_perf;' . insert(6));
is(answer($reader), 6, 'and TRUNCATE');
replay('REINDEX INDEX CONCURRENTLY gemm_perf_grid;' . update(7));
is(answer($reader), 7, 'and REINDEX CONCURRENTLY');
$standby->promote;
$standby->safe_psql('postgres', update(70));
is(answer($reader), 70, 'the same connection follows writes after promotion');

# A subscription cannot make its own slot in the same cluster.
my $subscriber = $primary->background_psql('subscriber');
my $publisher = $primary->connstr('postgres') =~ s/'/''/gr;
is(answer($subscriber), 'none', 'a subscriber has no answer at first');
write_rows(q{SELECT pg_create_logical_replication_slot('copy', 'pgoutput')});
$primary->safe_psql('subscriber',
    "CREATE SUBSCRIPTION copy CONNECTION '$publisher' PUBLICATION measurements WITH (create_slot = false)");
$primary->wait_for_subscription_sync($primary, 'copy', 'subscriber');
is(answer($subscriber), 7, 'it answers from the first copy');
for my $change ([ update(8), 8 ], [ 'DELETE FROM gemm_perf', 'none' ], [ insert(9), 9 ],
    [ 'TRUNCATE gemm_perf', 'none' ])
{
    my ($command, $expected) = @{$change};
    write_rows($command);
    $primary->wait_for_catchup('copy');
    is(answer($subscriber), $expected, 'and follows a replicated ' . $command =~ s/ .*//r);
}

$_->quit for $session, $reader, $subscriber;
verify_and_stop($standby, $primary);
done_testing();
