#!/usr/bin/env bash
# The PGXN archive has a valid META.json, and PGXN's client installs it with the sources gone.
. test/checks.bash

copy_checkout "$scratch/sources"
check "make dist builds" make -C "$scratch/sources" dist
mv "$scratch"/sources/build/kernelperf-*.zip "$scratch"
rm -rf "$scratch/sources"
archive=("$scratch"/kernelperf-*.zip)
cd "$scratch"

start_empty_server
build_quickly
check "META.json follows PGXN's specification" "$checkout/test/release/check-meta" "${archive[0]}"
check "pgxn install works" pgxn install --nosudo --pg_config "$PG_CONFIG" "${archive[0]}"
check_first_use "$SANDBOX/bin/kernelperf-load"
