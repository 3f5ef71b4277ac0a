# The crash test, for sixty rounds: twenty each during COPY, VACUUM and builds.
use strict;
use warnings;
use KernelperfNode;    # PostgreSQL::Test must load before run time

local $ENV{CRASH_ROUNDS} = 60;
do './test/cluster/index_crash.pl' or die "the crash test did not finish: $@\n";
