#!/usr/bin/env bash
# A build in another directory installs and passes its tests, and writes nothing among the sources.
. test/checks.bash

make_here() {
	make -f "$scratch/sources/Makefile" "$@" || { cat regression.diffs && false; }
}

leaves_no_file() {
	make_here clean
	prints '' find . ! -type d
}

copy_checkout "$scratch/sources"
start_empty_server
build_quickly
mkdir "$scratch/objects"
cd "$scratch/objects"

check "make builds" make_here
check "make install works" make_here install
check "make installcheck passes" make_here installcheck
check "make clean leaves no file" leaves_no_file
check "the sources are untouched" prints '' git -C ../sources status --porcelain --ignored

rm -rf "$scratch/sources"
check_first_use "$SANDBOX/bin/kernelperf-load"
