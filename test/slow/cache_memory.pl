# The test of a backend's memory, over ten million calls in a statement.
use strict;
use warnings;
use KernelperfNode;

local $ENV{MEMORY_CALLS} = 10_000_000;
do './test/cluster/cache_memory.pl' or die "the memory test did not finish: $@\n";
