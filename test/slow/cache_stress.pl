# The test of the cache under concurrent load, for longer and with another seed.
use strict;
use warnings;
use KernelperfNode;

local $ENV{STRESS_ROUNDS} = 1000;
local $ENV{STRESS_SEED} = $ENV{STRESS_SEED} // 2;
do './test/cluster/cache_stress.pl' or die "the stress test did not finish: $@\n";
