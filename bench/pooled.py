"""
64 clients through PgBouncer in transaction mode, on a primary and its standby, beside a writer.

The writer doubles or halves one device's latencies and a factor in one transaction.  So under any
snapshot there is one right answer, bit for bit: the one that was noted beforehand for that factor.
"""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from harness import SANDBOX, Row, Session, command, copy_of_bundled, require, running, script
from scans import GEMM, MOE

CLIENTS = 64
POOL = 8
SECONDS = 20
QUESTIONS = 1_000

# These only name sockets in the sandbox's directory: nothing listens on a network.
PORTS = {"primary": 5432, "standby": 5433}
POOLER_PORT = 6432

REWRITE = """
UPDATE state SET factor = 2 / factor, writes = writes + 1;
UPDATE gemm_perf SET latency = latency * factor * factor / 2 FROM state WHERE device ~ 'A100';
UPDATE moe_perf SET latency = latency * factor * factor / 2 FROM state WHERE device ~ 'A100';
"""
WRITER = f"""
BEGIN; {REWRITE} COMMIT;
VACUUM (TRUNCATE false) gemm_perf, moe_perf, state;
\\sleep 1 s
"""

# A wrong or missing answer divides by zero, which ends the client and fails the run.
CHECK = """
\\set id random(1, {count})
SELECT 1 / count(*) FROM {table}, state WHERE id = :id AND {call} = answers[factor];
"""


@contextmanager
def standby() -> Iterator[None]:
    data = SANDBOX / "standby"
    command("pg_basebackup", "--pgdata", data, "--write-recovery-conf", "--checkpoint=fast",
            "--no-sync")
    command("pg_ctl", "-D", data, "-l", SANDBOX / "standby.log", "start",
            "-o", f"--port={PORTS['standby']} --hot_standby_feedback=on")
    try:
        yield
    finally:
        command("pg_ctl", "-D", data, "--mode=immediate", "stop")


@contextmanager
def pooler() -> Iterator[None]:
    settings = SANDBOX / "pgbouncer.ini"
    settings.write_text("\n".join([
        "[databases]",
        *(f"{name} = host={SANDBOX} port={port} dbname=pooled user=postgres"
          for name, port in PORTS.items()),
        "[pgbouncer]", f"unix_socket_dir = {SANDBOX}", f"listen_port = {POOLER_PORT}",
        "auth_type = any", "pool_mode = transaction", f"default_pool_size = {POOL}",
        f"logfile = {SANDBOX}/pgbouncer.log", ""]))
    with running("env", "PATH=/usr/sbin:/usr/bin:/usr/local/bin", "pgbouncer", "--quiet", settings):
        for _ in range(100):
            if (SANDBOX / f".s.PGSQL.{POOLER_PORT}").exists():
                break
            time.sleep(0.1)
        yield


def ask(server: str, scripts: list[str], seconds: int) -> int:
    report = command("pgbench", "--no-vacuum", f"--port={POOLER_PORT}", f"--client={CLIENTS}",
                     f"--time={seconds}", *scripts, server)
    require(set(re.findall(r"failed transactions: (\d+)", report)) == {"0"}, report)
    return int(re.findall(r"actually processed: (\d+)", report)[0])


def note_answers(session: Session) -> list[str]:
    """Returns the scripts that check them."""
    checks = []
    session.run("CREATE TABLE state AS SELECT 1 AS factor, 0 AS writes")
    for scan in GEMM.by_inventory_name(), MOE.by_inventory_name():
        table = f"{scan.operation}_answers"
        scan.draw(session, QUESTIONS)
        session.run(f"""
            CREATE TABLE {table} AS
            SELECT row_number() OVER () AS id, *, ARRAY[{scan.call()}] AS answers FROM questions;
            {REWRITE} UPDATE {table} SET answers[2] = {scan.call()}; {REWRITE}
            CREATE INDEX ON {table} (id)""")
        require(session.value(f"SELECT bool_or(answers[1] <> answers[2]) FROM {table}"),
                "the writer changes no answer")
        checks.append(script(table, CHECK.format(count=QUESTIONS, table=table, call=scan.call())))
    session.run("VACUUM ANALYZE")
    return checks


def pooled(size: float) -> Iterator[Row]:
    seconds = max(round(SECONDS * size), 5)
    with copy_of_bundled("pooled") as session:
        checks = note_answers(session)
        with standby(), pooler(), running("pgbench", "--no-vacuum", f"--time={10 * seconds}",
                                          script("writer", WRITER), "pooled") as writer:
            for server in PORTS:
                floor = ask(server, [script("floor", "SELECT 1")], seconds)
                writes = -session.value("SELECT writes FROM state")
                answers = ask(server, checks, seconds)
                writes += session.value("SELECT writes FROM state")
                require(writer.poll() is None and writes > 0, "the writer did not write")
                yield Row(f"{CLIENTS} pooled clients, {server}: {answers:,} answers, all right, "
                          f"during {writes} rewrites", seconds / answers, "`SELECT 1`",
                          seconds / floor)
