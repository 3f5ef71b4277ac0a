# The test of cancelling, on series of a million rows.
use strict;
use warnings;
use KernelperfNode;

local $ENV{CANCEL_GRID_SIDE} = 100;
do './test/cluster/cache_cancel.pl' or die "the cancel test did not finish: $@\n";
