"""Runs the tests of the drivers and of postgres_fdw.  test/clients/run supplies a server."""

from analyst import run_tests
from test_drivers import Jdbc, Odbc, Psycopg, PsycopgBinary
from test_fdw import PostgresFdw

__all__ = ["Jdbc", "Odbc", "PostgresFdw", "Psycopg", "PsycopgBinary"]

run_tests()
