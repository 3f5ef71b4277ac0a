# The damage test, with six hundred random alterations.
use strict;
use warnings;
use KernelperfNode;    # PostgreSQL::Test must load before run time

local $ENV{DAMAGE_CASES} = 600;
do './test/cluster/index_damage.pl' or die "the damage test did not finish: $@\n";
