# pg_dump keeps every row, grant and materialized view in each format.  It leaves out policies and
# users' indexes on the extension's tables, and the step in docs/operating.md puts them back.
use strict;
use warnings;
use KernelperfNode qw(start_node verify_and_stop);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('dump');
my $directory = PostgreSQL::Test::Utils::tempdir;
my $in_schema = 'SET search_path = "Perf data";';
my ($step) = slurp_file('docs/operating.md') =~ /^```sql\n(-- after_restore[.]sql\n.*?)^```/ms
  or die "docs/operating.md has no after_restore.sql\n";
my $answers = slurp_file('test/fixtures/kept_answers.sql');
my $tenant_view = $in_schema . <<~'EOF';
    SELECT count(*) FROM pg_index WHERE indrelid = 'gemm_perf'::regclass;
    SET ROLE regress_tenant;
    SELECT method FROM gemm_estimate('our rack', 'sglang', 'float16', 128, 4096, 4096);
    EOF

$node->safe_psql('postgres', 'CREATE DATABASE original');
$node->safe_psql('original', 'CREATE SCHEMA "Perf data"; CREATE EXTENSION kernelperf SCHEMA "Perf data";'
      . slurp_file('test/fixtures/kept.sql') . $step);
my $expected = $node->safe_psql('original', $answers);
like($expected, qr/\A9241[|]/, 'the original has its rows');
is($node->safe_psql('original', $tenant_view), "2\nnone", 'and an index and a policy of the user');

my %restore = (
    plain => [qw(psql -Xq -v ON_ERROR_STOP=1 -f)],
    custom => [qw(pg_restore --exit-on-error --jobs=4)],
    directory => [qw(pg_restore --exit-on-error --single-transaction)]);
for my $format (sort keys %restore) {
    my $file = "$directory/$format";

    $node->safe_psql('postgres', "CREATE DATABASE $format");
    $node->command_ok([ 'pg_dump', "--format=$format", "--file=$file", 'original' ], "a $format dump is made");
    $node->command_ok([ @{ $restore{$format} }, $file, "--dbname=$format" ], 'it restores');
    is($node->safe_psql($format, $answers), $expected, 'with the same rows, grants and answers');
}

is($node->safe_psql('custom', $tenant_view), "1\nmeasured", 'a restore lacks the index and the policy');
$node->safe_psql('custom', $in_schema . $step x 2);
is($node->safe_psql('custom', $tenant_view), "2\nnone", 'the documented step puts them back');

verify_and_stop($node);
done_testing();
