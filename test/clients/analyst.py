"""Prepares scripts/sandbox's server as an analyst finds it, and runs tests against it.

The bundled data is loaded, and a role that can only read logs in over loopback with a password.
"""

import csv
import os
import secrets
import socket
import subprocess
import sys
import unittest
from pathlib import Path

import psycopg

SANDBOX = Path(os.environ["SANDBOX"])
HOST = "127.0.0.1"
USER = "analyst"
PASSWORD = secrets.token_hex(16)
DATABASE = "postgres"


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


PORT = free_port()


def as_owner(statement: str, *values: object) -> list[tuple]:
    with psycopg.connect(autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []


def measured(file: str, **key: object) -> float:
    """The latency of the one row of a bundled file that has these values."""
    with open(f"data/{file}.csv", newline="") as lines:
        [latency] = (row["latency"] for row in csv.DictReader(lines)
                     if all(row[column] == str(value) for column, value in key.items()))
    return float(latency)


def serve() -> None:
    # JDBC has no Unix sockets.  The superuser, who needs no password, stays on the private one.
    (SANDBOX / "data/pg_hba.conf").write_text(
        f"local all postgres trust\nhost all {USER} {HOST}/32 scram-sha-256\n")
    subprocess.run(["pg_ctl", "restart", "-s", "-D", SANDBOX / "data", "-l", SANDBOX / "server.log",
                    "-o", f"-h {HOST} -p {PORT}"], check=True)
    os.environ["PGPORT"] = str(PORT)
    as_owner(f"""CREATE EXTENSION kernelperf;
                 SELECT FROM kernelperf_load_bundled();
                 CREATE ROLE {USER} LOGIN PASSWORD '{PASSWORD}';
                 GRANT SELECT ON gemm_perf, moe_perf TO {USER}""")
    as_owner("VACUUM ANALYZE")


def run_tests() -> None:
    serve()
    result = unittest.main(exit=False, verbosity=2).result
    # A test fails once however many of its subtests do, and a failed set-up is not a test run.
    failed = {getattr(test, "test_case", test) for test, _ in result.failures + result.errors}
    passed = result.testsRun - sum(isinstance(test, unittest.TestCase) for test in failed)
    print(f"{passed} passed, {len(failed)} failed")
    sys.exit(1 if failed or not passed else 0)
