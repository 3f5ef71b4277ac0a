#!/usr/bin/env bash
# scripts/with-sanitizers fails on a fault inside a server, even if the command that it runs does not.
. test/checks.bash

chmod 755 "$scratch"

# Loads a module with this fault into a server, and ignores the outcome.
commit_fault() {
	# shellcheck disable=SC2016 # the inner shell expands these
	FAULT=$1 scripts/with-sanitizers bash -ec '
		gcc $COPT -shared -fPIC -D_GNU_SOURCE -I"$("${PG_CONFIG:-pg_config}" --includedir-server)" \
			-o "$1" test/sanitize/faults.c
		chmod 755 "$1"
		eval "$(scripts/sandbox --empty)"
		psql -Xc "LOAD \$\$$1\$\$" || true
		scripts/sandbox --drop "$SANDBOX"' bash "$scratch/faults.so"
}

check "a sound module passes" prints LOAD commit_fault none
check "a write past the end of a palloc fails" fails_saying 'use-after-poison|buffer-overflow' commit_fault overrun
check "a write after pfree fails" fails_saying heap-use-after-free commit_fault 'use after free'
check "a signed overflow fails" fails_saying 'AddressSanitizer: (ILL|TRAP)' commit_fault overflow
