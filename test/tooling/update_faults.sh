#!/usr/bin/env bash
# "make test-update" fails on a change that would strand a release's users, and passes once that
# change comes with an update script.
. test/checks.bash

copy_checkout "$scratch/next"
cd "$scratch/next"
build_quickly

function="CREATE FUNCTION @extschema@.kernelperf_next() RETURNS integer LANGUAGE sql RETURN 1;"
echo "$function" >sql/99_next.sql
echo "UPDATE @extschema@.gpu_specs SET power_w = 1;" >data/catalog/11_next.sql
sed -i 's/\(define PERFGRID_VERSION\) .*/\1 999/' src/index/format.h
FROM=HEAD test/update/update.sh >"$scratch/outcome" 2>"$scratch/reasons"

check "a new object without an update script is caught" \
	grep '^not ok.*updated objects' "$scratch/outcome"
check "and named" grep kernelperf_next "$scratch/reasons"
check "a changed built-in row is caught" \
	grep '^not ok.*updated tables and catalogs' "$scratch/outcome"
check "a page format that refuses the old one is caught" \
	grep '^not ok.*index pages' "$scratch/outcome"

# The script is the one that docs/contributing.md shows.
git checkout -q src
echo "UPDATE @extschema@.gpu_specs SET power_w = 1 WHERE builtin;" >data/catalog/11_next.sql
version=$(sed -n "s/^default_version = '\(.*\)'/\1/p" extension.control)
next=${version%.*}.$((${version##*.} + 1))
sed -i "s/'$version'/'$next'/" extension.control
mkdir -p sql/updates
cat >"sql/updates/kernelperf--$version--$next.sql" <<EOF
SET LOCAL search_path = pg_catalog, pg_temp;
$function
ALTER TABLE @extschema@.gpu_specs DISABLE TRIGGER keep_user_rows;
UPDATE @extschema@.gpu_specs SET power_w = 1 WHERE builtin;
ALTER TABLE @extschema@.gpu_specs ENABLE ALWAYS TRIGGER keep_user_rows;
EOF
check "version $next with an update script passes" make test-update FROM=HEAD
