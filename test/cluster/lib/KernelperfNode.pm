package KernelperfNode;

# Starts real servers that have the extension, and ends a test by verifying their perfgrid indexes.
use strict;
use warnings;
use Exporter 'import';
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT_OK = qw(start_node start_standby start_pgbench verify_indexes verify_and_stop);

# A running primary with the extension in database postgres.  Options: conf, lines for
# postgresql.conf; all others go to PostgreSQL::Test::Cluster's init, such as allows_streaming => 1.
# Statements time out, so that a hang fails the test.
sub start_node {
    my ($name, %options) = @_;
    my $conf = delete $options{conf} // q{};
    my $node = PostgreSQL::Test::Cluster->new($name);

    $node->init(extra => [qw(--encoding=UTF8 --no-locale)], %options);
    $node->append_conf('postgresql.conf', <<~"EOF");
        shared_buffers = 32MB
        max_connections = 20
        log_statement = none
        statement_timeout = ${PostgreSQL::Test::Utils::timeout_default}s
        $conf
        EOF
    $node->start;
    $node->safe_psql('postgres', 'CREATE EXTENSION kernelperf');
    return $node;
}

# A running hot standby of a node that was started with allows_streaming => 1.
sub start_standby {
    my ($name, $primary, $conf) = @_;
    my $node = PostgreSQL::Test::Cluster->new($name);

    $primary->backup($name);
    $node->init_from_backup($primary, $name, has_streaming => 1);
    $node->append_conf('postgresql.conf', $conf // q{});
    $node->start;
    return $node;
}

# Starts pgbench with a list of options and a list of scripts.  Returns a function that waits for
# it, and returns whether it succeeded and what it printed.
sub start_pgbench {
    my ($node, $options, @scripts) = @_;
    my $directory = PostgreSQL::Test::Utils::tempdir;
    my @command = ('pgbench', '--no-vacuum', '--random-seed=1', @{$options});

    for my $i (0 .. $#scripts) {
        append_to_file("$directory/$i.sql", $scripts[$i]);
        push @command, "--file=$directory/$i.sql";
    }
    my $run = IPC::Run::start([ @command, $node->connstr('postgres') ],
        '>', "$directory/output", '2>&1', IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
    return sub { return (scalar $run->finish, slurp_file("$directory/output")) };
}

# One test: every perfgrid index that the node can read, in each of its databases, is sound.
sub verify_indexes {
    my ($node, $situation) = @_;
    my $databases = $node->safe_psql('postgres',
        'SELECT datname FROM pg_database WHERE datallowconn AND NOT datistemplate');
    my ($verified, $errors) = (0, q{});

    for my $database (split /\n/, $databases) {
        my (undef, $output, $error) = $node->psql($database, <<~'EOF');
            SELECT format('SELECT 1 FROM %s.perfgrid_verify(%s)', extnamespace::regnamespace, c.oid)
            FROM pg_extension, pg_class c JOIN pg_am a ON a.oid = relam
                 JOIN pg_index ON indexrelid = c.oid
            WHERE extname = 'kernelperf' AND amname = 'perfgrid' AND relkind = 'i' AND indisvalid
              AND (relpersistence = 'p' OR relpersistence = 'u' AND NOT pg_is_in_recovery()) \gexec
            EOF
        $verified += $output =~ tr/1//;
        $errors .= $error;
    }
    $errors ||= 'there is no perfgrid index' if !$verified;

    local $Test::Builder::Level = $Test::Builder::Level + 1;    ## no critic (ProhibitPackageVars)
    return is($errors, q{}, join q{ }, 'the indexes of', $node->name, 'are sound', $situation // ());
}

# The last step of every cluster test.
sub verify_and_stop {
    my @nodes = @_;

    verify_indexes($_, 'at the end') for @nodes;
    $_->stop for @nodes;
    return;
}

1;
