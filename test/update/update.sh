#!/usr/bin/env bash
# Stores data with an earlier commit, updates to the working tree, and compares with a fresh
# install.  The commit is $FROM, or else each one in test/update/releases, or else HEAD.
. test/checks.bash

# Builds are kept, since a commit does not change.
install_commit() {
	old=$checkout/build/update/$(git rev-parse --verify "$1^{commit}")
	if [ ! -e "$old/unpacked" ]; then
		mkdir -p "$old"
		git archive "$1" | tar -x --no-same-owner -C "$old"
		touch "$old/unpacked"
	fi
	(build_quickly && make -s -C "$old" install)
}

# Prints a query for the users' rows, in the columns that the tables have now.
query_of_stored_rows() {
	sql -d "$1" <<-'EOF'
		SELECT format('SELECT ROW(%s)::text FROM %s %s ORDER BY 1;',
		              string_agg(quote_ident(attname), ', ' ORDER BY attnum), relation::regclass, filter)
		FROM pg_extension, unnest(extconfig, extcondition) AS config (relation, filter), pg_attribute
		WHERE extname = 'kernelperf' AND attrelid = relation AND attnum > 0 AND NOT attisdropped
		GROUP BY relation, filter ORDER BY relation::regclass::text
	EOF
}

stored_rows() {
	sql -d "$1" -f "$scratch/stored_rows.sql"
}

# In this mode pg_dump spells out an extension's members.  Lines that carry OIDs are left out.
objects() {
	pg_dump --binary-upgrade --schema-only "$1" |
		grep -vE '^(--|\\|$)|binary_upgrade_(set_(next|missing)|create_empty)|^(SET relfrozenxid|WHERE oid)'
	sql -d "$1" <<-'EOF'
		SELECT extversion, relation::regclass, filter
		FROM pg_extension, unnest(extconfig, extcondition) AS config (relation, filter)
		WHERE extname = 'kernelperf' ORDER BY relation::regclass::text
	EOF
}

# Built-in rows and the users' alike.
all_rows() {
	sql -d "$1" <<-'EOF'
		SELECT format('SELECT t::text FROM %s AS t ORDER BY 1', relation::regclass)
		FROM pg_extension, unnest(extconfig) AS relation WHERE extname = 'kernelperf' ORDER BY 1 \gexec
	EOF
}

answers() {
	sql -d "$1" -f "$scripts/ask.sql"
}

# same FUNCTION DATABASE: it prints the same for this database as for a fresh install.
same() {
	"$1" fresh >"$scratch/expected"
	"$1" "$2" >"$scratch/found"
	[ -s "$scratch/expected" ]
	diff -U 2 "$scratch/expected" "$scratch/found"
}

has_the_stored_rows() {
	stored_rows "$1" | diff "$scratch/stored_rows" -
}

store() {
	createdb "$1"
	sql -d "$1" -f "$scripts/store.sql"
}

restore() {
	createdb restored
	pg_restore --exit-on-error -d restored "$scratch/dump"
}

update_from() {
	local database
	install_commit "$1" >&2
	scripts=$old/test/update
	[ -d "$scripts" ] || scripts=test/update

	store updated >/dev/null
	query_of_stored_rows updated >"$scratch/stored_rows.sql"
	stored_rows updated >"$scratch/stored_rows"
	pg_dump -Fc -Z0 -f "$scratch/dump" updated
	make -s -C "$old" uninstall >&2
	make -s install >&2

	check "$1: its queries work as soon as the library is replaced" answers updated
	check "$1: ALTER EXTENSION UPDATE works" sql -d updated -c 'ALTER EXTENSION kernelperf UPDATE'
	check "$1: its dump restores" restore
	check "$1: its statements work on a fresh install" store fresh
	check "$1: the updated objects are a fresh install's" same objects updated
	for database in updated restored; do
		check "$1: the $database tables have the stored rows" has_the_stored_rows $database
		check "$1: the $database tables and catalogs are a fresh install's" same all_rows $database
		check "$1: the $database answers are a fresh install's" same answers $database
	done
	check "$1: its index pages are sound and take writes" sql -d updated -f test/update/write.sql

	for database in updated restored fresh; do dropdb --if-exists $database; done
	make -s uninstall >&2
}

scripts/need build-tools
read -ra commits <<<"${FROM:-$(awk '/^[^#]/ { printf "%s ", $1 }' test/update/releases)}"
start_empty_server
for commit in "${commits[@]:-HEAD}"; do
	update_from "$commit"
done
