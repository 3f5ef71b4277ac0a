# Killing the server during COPY, VACUUM or an index build loses no committed row, and leaves a sound
# index.  Unlogged tables come back empty and usable.
use strict;
use warnings;
use IPC::Run;
use KernelperfNode qw(start_node verify_indexes verify_and_stop);
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(sleep);

my $rounds = $ENV{CRASH_ROUNDS} // 3;
my $batch_rows = 3000;
srand 1;

# With so few buffers, pages reach the disk in no particular order, as in a large database.
my $node = start_node('crash', conf => <<~'EOF');
    shared_buffers = 1MB
    autovacuum = off
    restart_after_crash = off
    wal_level = replica
    EOF
my $file = PostgreSQL::Test::Utils::tempdir . '/batch.csv';

$node->safe_psql('postgres', <<~"EOF");
    CREATE TABLE t (name text, batch int DEFAULT current_setting('test.batch')::int, x int, v float8)
        WITH (vacuum_index_cleanup = on);
    CREATE INDEX grid ON t USING perfgrid (name, batch, x) INCLUDE (v);
    COPY (SELECT 's' || i % 3 * (i % 50), i, random() FROM generate_series(1, $batch_rows) i)
        TO '$file' CSV;
    CREATE UNLOGGED TABLE fleeting (LIKE t);
    CREATE INDEX ON fleeting USING perfgrid (name, batch, x) INCLUDE (v);

    CREATE FUNCTION first_pid(query text) RETURNS int LANGUAGE plpgsql AS \$\$
    DECLARE pid int;
    BEGIN
        WHILE pid IS NULL LOOP
            PERFORM pg_sleep(0.001), pg_stat_clear_snapshot();
            EXECUTE query INTO pid;
        END LOOP;
        RETURN pid;
    END \$\$;
    EOF

# What runs beside the loader, and how to tell that the victim is at work.  Batch 0 is expendable.
my @activities = (
    {   name => 'COPY',
        script => 'CHECKPOINT; SELECT FROM pg_sleep(0.05);',
        busy => q{pg_stat_progress_copy WHERE tuples_processed > 0},
    },
    {   name => 'VACUUM',
        script => <<~'EOF',
            INSERT INTO t SELECT CASE WHEN i % 2 = 0 THEN 's' || i % 300 ELSE md5(random()::text) END, 0, i, i
            FROM generate_series(1, 1000) i;
            DELETE FROM t WHERE batch = 0;
            SET vacuum_cost_delay = 0.2;
            VACUUM t;
            EOF
        busy => q{pg_stat_progress_vacuum WHERE phase IN ('vacuuming indexes', 'cleaning up indexes')},
    },
    {   name => 'a build',
        script => <<~'EOF',
            REINDEX INDEX grid;
            CREATE INDEX second ON t USING perfgrid (name, x) INCLUDE (v);
            DROP INDEX second;
            EOF
        busy => q{pg_stat_progress_create_index WHERE phase = 'building index'},
    });

sub start_script {
    my ($script) = @_;
    my $directory = PostgreSQL::Test::Utils::tempdir;

    append_to_file("$directory/script.sql", $script);
    my $run = IPC::Run::start(
        [ qw(psql -XqAt -v ON_ERROR_STOP=1 -f), "$directory/script.sql", $node->connstr('postgres') ],
        '>', "$directory/output", '2>', "$directory/errors");
    return sub { $run->finish; return (slurp_file("$directory/output"), slurp_file("$directory/errors")) };
}

# Returns the batches whose commit was acknowledged.
sub crash_during {
    my ($activity, $first_batch) = @_;
    my $loader = start_script(join q{},
        map {"SET test.batch = $_;\nCOPY t (name, x, v) FROM '$file' CSV;\n\\echo $_\n"}
          $first_batch .. $first_batch + 999);
    my $other = start_script("$activity->{script}\n" x 1000);

    $node->poll_query_until('postgres', "SELECT EXISTS (SELECT FROM t WHERE batch > $first_batch)")
      or BAIL_OUT('the loader commits nothing');
    sleep rand 0.1;
    my $victim = $node->safe_psql('postgres',
        "SELECT first_pid(\$\$SELECT pid FROM $activity->{busy}\$\$), pg_sleep(random() / 500)");
    kill 'KILL', $victim =~ /^(\d+)/ or BAIL_OUT("could not kill $victim");

    my ($acknowledged, $errors) = $loader->();
    $errors .= ($other->())[1];
    unlike($errors, qr/ERROR/, "nothing fails before the crash during $activity->{name}");
    $node->stop('immediate', fail_ok => 1);
    $node->start;
    return split /\n/, $acknowledged;
}

my @committed;
for my $round (1 .. $rounds) {
    my $activity = $activities[ $round % @activities ];

    $node->safe_psql('postgres', <<~'EOF');
        SET client_min_messages = warning;
        DROP INDEX IF EXISTS second;
        INSERT INTO fleeting SELECT 's' || i % 9, 0, i, i FROM generate_series(1, 500) i;
        EOF
    push @committed, crash_during($activity, 1000 * $round);

    my %rows_in = split /[|\n]/, $node->safe_psql('postgres', <<~'EOF');
        SET enable_seqscan = off;
        SELECT batch, count(v) FROM t WHERE batch > 0 GROUP BY batch;
        EOF
    is_deeply([ grep { ($rows_in{$_} // 0) != $batch_rows } @committed, keys %rows_in ],
        [], "the index finds all committed rows after crash $round, during $activity->{name}");
    is($node->safe_psql('postgres', q{SELECT entries FROM perfgrid_stats('fleeting_name_batch_x_v_idx')}),
        0, 'the unlogged index is empty again');
    verify_indexes($node, "after crash $round");

    # Keeps the table small, and leaves dead entries for the next round's VACUUM.
    @committed = grep { $_ >= 1000 * ($round - 1) } @committed;
    $node->safe_psql('postgres', 'DELETE FROM t WHERE batch < ' . 1000 * ($round - 1));
}

$node->safe_psql('postgres', 'VACUUM t');
verify_and_stop($node);
done_testing();
