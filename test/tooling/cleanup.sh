#!/usr/bin/env bash
# The scripts leave no process or folder behind, however a run ends, and name what is missing on a
# system that has no apt.
. test/checks.bash

# The server's user must be able to reach the sandbox, and to write in the scratch directory.
chmod 711 "$scratch"
mkdir -m 1777 "$scratch/tmp" "$scratch/shared"
export TMPDIR=$scratch/tmp

# cluster_test NAME PERL: a test that starts a server, notes the servers' ids, and goes on so.
cluster_test() {
	cat >"$scratch/shared/$1.pl" <<-EOF
		use KernelperfNode 'start_node';
		use Test::More;
		my \$data = start_node('$1')->data_dir;
		system "head -qn 1 \$data/postmaster.pid \$ENV{SANDBOX}/data/postmaster.pid >$scratch/shared/ids";
		rename '$scratch/shared/ids', '$scratch/shared/$1.ids';
		$2;
	EOF
	chmod 644 "$scratch/shared/$1.pl"
}

left_nothing() {
	local id
	prints 2 grep -c . "$scratch/shared/$1.ids"
	while read -r id; do
		if grep -E '^State:\s+[^Z[:space:]]' "/proc/$id/status"; then false; fi
	done <"$scratch/shared/$1.ids"
	prints '' ls -A "$TMPDIR"
}

# With job control the run has a process group of its own, as it has on a terminal.
interrupt() {
	set -m
	scripts/sandbox test/run "$scratch/shared/$1.pl" &
	while kill -0 $! && [ ! -e "$scratch/shared/$1.ids" ]; do sleep 0.1; done
	kill -"$1" -- -$!
	if wait $!; then false; fi
}

cluster_test failed 'fail; done_testing'
cluster_test killed 'kill KILL => $$'
for end in failed killed; do
	check "a $end cluster test fails the run" \
		fails_saying '^0 passed, 1 failed$' scripts/sandbox test/run "$scratch/shared/$end.pl"
	check "and leaves nothing" left_nothing $end
done
rm -rf build/test-output/_tmp_*

for signal in INT TERM HUP; do
	cluster_test $signal 'sleep 60'
	check "SIG$signal ends the run" interrupt $signal
	check "and leaves nothing" left_nothing $signal
done

mkdir "$scratch/bin"
for program in bash tr; do ln -s "$(command -v $program)" "$scratch/bin"; done
check "without apt, the missing packages are named" \
	fails_saying 'Missing.*gcc.*postgresql-server-dev-NN.*pgtap.*libipc-run-perl python3' \
	env -u PG_CONFIG PATH="$scratch/bin" scripts/need build-tools pgtap libipc-run-perl python3

printf '%s\n' '#!/bin/sh' 'echo /opt/other' >"$scratch/bin/pg_config"
chmod +x "$scratch/bin/pg_config"
check "a PostgreSQL that apt cannot complete is named" fails_saying '/opt/other is not Debian' \
	env PG_CONFIG="$scratch/bin/pg_config" scripts/need build-tools
