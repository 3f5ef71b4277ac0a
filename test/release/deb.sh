#!/usr/bin/env bash
# The Debian package is clean under lintian, and its files work with the sources gone.
# test/new_user installs it with apt, which takes a system of its own.
. test/checks.bash

copy_checkout "$scratch/my sources"
check "make deb builds" make -C "$scratch/my sources" deb
mv "$scratch/my sources/build" "$scratch/packages"
rm -rf "$scratch/my sources"
cd "$scratch/packages"

start_empty_server
major=$(sql -c "SELECT current_setting('server_version_num')::int / 10000")
package=(postgresql-"$major"-kernelperf_*.deb)

depends_on_the_server() {
	dpkg-deb --field "${package[0]}" Depends | grep -w "postgresql-$major"
}

check "lintian finds no error or warning" lintian --allow-root --fail-on error,warning ./*.changes
check "the package depends on its server" depends_on_the_server
check "the package unpacks" dpkg-deb --extract "${package[0]}" "$DESTDIR"
check_first_use "$SANDBOX/bin/kernelperf-load"
check "the package has the extension's version" prints "$(dpkg-deb --field "${package[0]}" Version)" \
	sql -c "SELECT extversion FROM pg_extension WHERE extname = 'kernelperf'"
