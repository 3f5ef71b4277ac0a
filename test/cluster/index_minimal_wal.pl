# Under wal_level = minimal, nothing is logged for a file that the transaction has made.  Such an
# index, and the logged changes that follow, survive a crash with sound checksums.
use strict;
use warnings;
use KernelperfNode qw(start_node verify_and_stop);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('minimal', extra => [qw(--encoding=UTF8 --no-locale --data-checksums)], conf => <<~'EOF');
    wal_level = minimal
    max_wal_senders = 0
    autovacuum = off
    EOF

sub load { return "INSERT INTO $_[0] SELECT 's' || i % 3 * (i % 7), i, i FROM generate_series(1, 3000) i;" }

# At commit, a file is synced if it is over the threshold, and logged whole if not.
my %thresholds = (synced => '0', logged => '1GB');
for my $table (sort keys %thresholds) {
    $node->safe_psql('postgres', <<~"EOF");
        SET wal_skip_threshold = '$thresholds{$table}';
        BEGIN;
        CREATE TABLE $table (name text, x int, v float8);
        CREATE INDEX ON $table USING perfgrid (name, x) INCLUDE (v);
        @{[ load($table) ]}
        TRUNCATE $table;
        @{[ load($table) ]}
        CREATE INDEX ON $table USING perfgrid (x) INCLUDE (v);
        @{[ load($table) ]}
        COMMIT;
        DELETE FROM $table WHERE x % 2 = 0;
        VACUUM (INDEX_CLEANUP on) $table;
        @{[ load($table) ]}
        EOF
}
$node->safe_psql('postgres', <<~"EOF");
    CREATE UNLOGGED TABLE fleeting (LIKE synced INCLUDING INDEXES);
    @{[ load('fleeting') ]}
    EOF
$node->stop('immediate');
$node->start;

$node->safe_psql('postgres', load('fleeting'));
for my $case ([ synced => 6000 ], [ logged => 6000 ], [ fleeting => 3000 ]) {
    my ($table, $rows) = @{$case};
    is($node->safe_psql('postgres', "SELECT entries FROM perfgrid_stats('${table}_name_x_v_idx')"),
        $rows, "the index of table $table has its rows after a crash");
}
verify_and_stop($node);
command_ok([ 'pg_checksums', '--check', $node->data_dir ], 'every page has the right checksum');
done_testing();
