# Altered bytes in an index's file give an error that suggests REINDEX, never a crash or a hang, and
# whatever the verifier lets pass is harmless.  Each kind of damage gets a table of its own.
use strict;
use warnings;
use KernelperfNode qw(start_node verify_and_stop);
use PostgreSQL::Test::Utils;
use Test::More;

my $random_cases = $ENV{DAMAGE_CASES} // 120;
srand 1;

# Offsets in the structs of src/index/format.h.  The indexes here have a metapage, a page of series
# and a page of chunks; the first series and the first chunk belong together.
my $node = start_node('damage', conf => 'autovacuum = off');
my $page_size = $node->safe_psql('postgres', 'SHOW block_size');
my ($lower, $contents) = (12, 24);
my ($meta, $series, $chunk) = map { $_ * $page_size + $contents } 0 .. 2;
my %meta = (version => 4, last_serial => 16, added => 24, newest => 40, root => 52, chunk_page => 68,
    name_count => 72);
my %in_record = (older => 8, size => 20, used => 22, kind => 24, open => 26, body => 28);
my %in_series = (newest => 28, children => 40, names => 100);

sub link_to { my ($serial, $block) = @_; return pack 'L3', 0, $serial, $block }

# Name, what the verifier says, offset, new bytes.  No bytes cut the file there.
my @known = (
    [ 'a wrong magic number', 'not a perfgrid metapage', $meta, 'XXXX' ],
    [ 'a later format', 'format version 2', $meta + $meta{version}, pack 'L', 2 ],
    [ 'a zeroed metapage', 'not a perfgrid metapage', 0, "\0" x $page_size ],
    [ 'another number of names', 'definition', $meta + $meta{name_count}, pack 'L', 40 ],
    [ 'a serial counter set back', 'newer than the metapage', $meta + $meta{last_serial}, pack 'Q', 2 ],
    [ 'a wrong count of series', 'count of series', $meta + $meta{added}, pack 'Q', 99 ],
    [ 'a page to fill that is not there', 'past the last', $meta + $meta{chunk_page}, pack 'L', 99 ],
    [ 'a lost tree', 'chain or a tree', $meta + $meta{root}, link_to(0, 0) ],
    [ 'a link past the end', 'file ends', $meta + $meta{newest}, link_to(1, 99) ],
    [ 'a link to the metapage', 'leads to the metapage', $series + $in_series{newest}, link_to(2, 0) ],
    [ 'a link to no record', 'is missing', $series + $in_series{newest}, link_to(2, 1) ],
    [ 'a link to the wrong kind', 'wrong kind', $series + $in_series{newest}, link_to(1, 1) ],
    [ 'a lost chain of chunks', 'in no chain', $series + $in_series{newest}, link_to(0, 0) ],
    [ 'a loop of series', 'older record', $series + $in_record{older}, link_to(1, 1) ],
    [ 'a loop of chunks', 'older record', $chunk + $in_record{older}, link_to(2, 2) ],
    [ 'a loop in the tree', 'its child', $series + $in_series{children}, link_to(1, 1) x 4 ],
    [ 'lost children', 'not in the search tree', $series + $in_series{children}, link_to(0, 0) x 4 ],
    [ 'a record of no size', 'impossible size', $chunk + $in_record{size}, pack 'S', 0 ],
    [ 'a record larger than its page', 'impossible size', $chunk + $in_record{size}, pack 'S2', 65_532, 65_532 ],
    [ 'a dead record in a chain', 'is missing', $chunk + $in_record{kind}, pack 'S', 0xD0 ],
    [ 'an old chunk that is open', 'old chunk is open', $chunk + $in_record{open}, pack 'S', 1 ],
    [ 'malformed names', 'names of a series', $series + $in_series{names}, "\7" ],
    [ 'another name', 'entries differ', $series + $in_series{names} + 1, 'z' ],
    [ 'an endless number', 'entry is malformed', $chunk + $in_record{body}, "\xFF" x 12 ],
    [ 'a TID past the table', 'points at no row', $chunk + $in_record{body} + 1, "\x70" ],
    [ 'the TID of another row', 'entries differ', $chunk + $in_record{body} + 2, "\x09" ],
    [ 'another axis', 'entries differ', $chunk + $in_record{body} + 3, "\x70" ],
    [ 'one bit of a value', 'entries differ', $chunk + $in_record{body} + 4, "\1" ],
    [ 'a zeroed page', 'is missing', 2 * $page_size, "\0" x $page_size ],
    [ 'a bad page header', 'invalid page', 2 * $page_size + $lower, pack 'S', 65_535 ],
    [ 'a file cut short', 'file ends', 2 * $page_size, q{} ],
    [ 'an empty file', 'file ends', 0, q{} ]);
my $last_table = $#known + $random_cases;

$node->safe_psql('postgres', join q{}, map {<<~"EOF"} 0 .. $last_table);
    CREATE TABLE t$_ (name text, x int, v float8) WITH (vacuum_index_cleanup = on);
    CREATE INDEX grid$_ ON t$_ USING perfgrid (name, x) INCLUDE (v);
    INSERT INTO t$_ SELECT 's' || i % 8, i, i FROM generate_series(0, 63) i;
    EOF
my @files = map { $node->data_dir . "/$_" } split /\n/, $node->safe_psql('postgres',
    "SELECT pg_relation_filepath('grid' || i) FROM generate_series(0, $last_table) i");
my $has_checksums = $node->safe_psql('postgres', 'SHOW data_checksums') eq 'on';
$node->stop;
system_or_bail('pg_checksums', '--disable', '--no-sync', $node->data_dir) if $has_checksums;

sub alter_file {
    my ($path, $offset, $bytes) = @_;

    open my $file, '+<:raw', $path or die "$path: $!\n";
    seek $file, $offset, 0;
    length $bytes ? print {$file} $bytes : truncate $file, $offset;
    close $file or die "$path: $!\n";
    return;
}

# Anywhere in the filled part of a page, after its LSN.
sub alter_at_random {
    my ($path) = @_;
    my $page = $page_size * int rand 3;
    my $filled = unpack 'S', substr slurp_file($path), $page + $lower, 2;

    alter_file($path, $page + 8 + int rand($filled - 8), pack 'C*', map { int rand 256 } 0 .. rand 3);
    return;
}

alter_file($files[$_], @{ $known[$_] }[ 2, 3 ]) for 0 .. $#known;
alter_at_random($files[$_]) for @known .. $last_table;
$node->start;

$node->safe_psql('postgres', <<~'EOF');
    CREATE PROCEDURE compare(t regclass) LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
    DECLARE clause text; got text; wanted text;
        query text := 'SELECT array_agg(t ORDER BY t) FROM %s t WHERE (%s) %s';
    BEGIN
        FOREACH clause IN ARRAY ARRAY['x > 5', 'name IN (''s0'', ''s5'', ''s7'', ''new'')'] LOOP
            EXECUTE format(query, t, clause, '') INTO got;
            EXECUTE format(query, t, clause, '::int = 1') INTO wanted;
            ASSERT got IS NOT DISTINCT FROM wanted, 'wrong rows';
        END LOOP;
    END $$;
    EOF

# Returns the verifier's error, and those of all other uses of the index.
sub errors_of {
    my ($i) = @_;
    my $errors;

    $node->psql('postgres', <<~"EOF", stderr => \$errors, on_error_stop => 0);
        SELECT perfgrid_verify('grid$i');
        \\warn ----
        CALL compare('t$i');
        SELECT perfgrid_stats('grid$i');
        INSERT INTO t$i SELECT 's' || i % 20, i, i FROM generate_series(1, 100) i;
        DELETE FROM t$i WHERE v::int % 3 = 0 OR name LIKE '%7';
        VACUUM t$i;
        CALL compare('t$i');
        SELECT perfgrid_verify('grid$i');
        REINDEX INDEX grid$i;
        EOF
    return map { $_ // q{} } (split /----\n?/, $errors)[ 0, 1 ];
}

# Only the verifier can find wrong contents in a sound structure.  They can make a scan miss rows or,
# as with any index, ask the table for a block that it lacks.
sub all_suggest_reindex {
    my ($errors) = @_;
    return !grep { !/HINT: .*REINDEX|wrong rows|could not read block/ } grep {length} split /^(?=psql:)/m, $errors;
}

for my $i (0 .. $#known) {
    my ($name, $diagnosis) = @{ $known[$i] };
    my ($verdict, $others) = errors_of($i);

    like($verdict, qr/\Q$diagnosis\E.*REINDEX/s, "the verifier finds $name");
    ok(all_suggest_reindex($others), "other statements survive $name") or diag $others;
}

my (@unexplained, @missed);
my $found = 0;
for my $i (@known .. $last_table) {
    my ($verdict, $others) = errors_of($i);

    $found++ if $verdict;
    push @missed, "$i: $others" if $others && !$verdict;
    push @unexplained, "$i: $verdict$others" if !all_suggest_reindex($verdict . $others);
}
is_deeply(\@unexplained, [], 'every error from random damage suggests REINDEX');
is_deeply(\@missed, [], 'random damage that the verifier lets pass has no effect');
cmp_ok($found, '>', $random_cases / 2, 'most random damage matters, and is found');
unlike(slurp_file($node->logfile), qr/terminated by signal|statement timeout/, 'nothing crashed or hung');

verify_and_stop($node);
done_testing();
