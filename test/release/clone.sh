#!/usr/bin/env bash
# git clone, make and make install give an extension that works with the sources gone.
# make installcheck passes, and make clean and make uninstall leave nothing.
. test/checks.bash

installed_files() {
	find "$DESTDIR" | sort
}

passes_installcheck() {
	make installcheck | tee "$scratch/installcheck" || { cat regression.diffs && false; }
	for file in test/sql/*.sql test/isolation/specs/*.spec; do
		[ -s "results/$(basename "${file%.*}").out" ]
	done
}

leaves_only_sources() {
	make clean
	prints '' git status --porcelain --ignored
}

leaves_no_file() {
	make -C "$checkout" uninstall
	installed_files | diff "$scratch/before" -
}

copy_checkout "$scratch/origin"
git clone -q "file://$scratch/origin" "$scratch/my clone"
start_empty_server
installed_files >"$scratch/before"

cd "$scratch/my clone"
check "make builds in a folder with a space in its name" make
check "make install works" make install
check "make installcheck runs every regression test and isolation spec" passes_installcheck
check "make clean leaves only the sources" leaves_only_sources

cd /
rm -rf "$scratch/origin" "$scratch/my clone"
check_first_use "$SANDBOX/bin/kernelperf-load"
check "make uninstall removes all that was installed" leaves_no_file
