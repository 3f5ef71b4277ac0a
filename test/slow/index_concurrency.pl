# The test of the index under concurrent load, for twenty seconds a phase.
use strict;
use warnings;
use KernelperfNode;    # PostgreSQL::Test must load before run time

local $ENV{CHURN_SECONDS} = 20;
do './test/cluster/index_concurrency.pl' or die "the concurrency test did not finish: $@\n";
