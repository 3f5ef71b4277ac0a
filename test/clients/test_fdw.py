"""A second server, without the extension, reads measurements and estimates through postgres_fdw.

It is set up with the very statements that docs/bi.md shows.
"""

import re
import subprocess
import unittest
from pathlib import Path

import psycopg

from analyst import DATABASE, HOST, PASSWORD, PORT, SANDBOX, USER, as_owner
from test_drivers import A100, GEMM_MS, H200, MOE_MS, VIEWS

PAGE = Path("docs/bi.md").read_text()
CREATE_VIEW = re.search(r"```sql\n(CREATE VIEW layout_plan.*?)```", PAGE, re.DOTALL)[1]
CONNECT, JOIN = re.findall(r"```pgsql\n(.*?)```", PAGE, re.DOTALL)

# The other server's scans so far in the transaction that postgres_fdw holds open there.
REMOTE_SCANS = """
    CREATE FOREIGN TABLE remote_scans (relname name, seq_scan bigint, idx_scan bigint)
    SERVER kernelperf OPTIONS (schema_name 'pg_catalog', table_name 'pg_stat_xact_user_tables')"""

ONE_POINT = """SELECT latency FROM gemm_throughput
               WHERE device = %s AND gemm_dtype = 'float16' AND m = %s AND n = 4096 AND k = 4096"""


class PostgresFdw(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        home = SANDBOX / "warehouse"
        subprocess.run(["initdb", "-D", home, "-U", "postgres", "-A", "trust", "-E", "UTF8",
                        "--no-locale", "--no-sync"], check=True, stdout=subprocess.DEVNULL)
        subprocess.run(["pg_ctl", "start", "-s", "-D", home, "-l", home / "log",
                        "-o", f"-h '' -k '{home}'"], check=True)
        cls.addClassCleanup(subprocess.run, ["pg_ctl", "stop", "-s", "-D", home, "-m", "immediate"])
        as_owner(CREATE_VIEW)
        cls.home = str(home)
        variables = dict(host=HOST, port=PORT, database=DATABASE, login=USER, password=PASSWORD,
                         ON_ERROR_STOP=1)
        script = "".join(f"\\set {name} {value}\n" for name, value in variables.items())
        subprocess.run(["psql", "-Xq", "-h", home], input=script + CONNECT + REMOTE_SCANS,
                       text=True, check=True)

    def setUp(self) -> None:
        self.connection = psycopg.connect(host=self.home)
        self.addCleanup(self.connection.close)

    def query(self, statement: str, *values: object) -> list[tuple]:
        return self.connection.execute(statement, values).fetchall()

    def test_the_functions_are_not_on_this_server(self) -> None:
        with self.assertRaises(psycopg.errors.UndefinedFunction):
            self.query("SELECT gemm_latency('A100', 'SGLang', 'float16', 128, 4096, 4096)")

    def test_every_view_imports_and_reads_as_at_home(self) -> None:
        for view in VIEWS:
            statement = f"""SELECT count(*), md5(string_agg(v::text, '' ORDER BY v::text))
                            FROM {view} AS v WHERE device = '{A100[0]}'"""
            with self.subTest(view):
                rows = self.query(statement)
                self.assertEqual(rows, as_owner(statement))
                self.assertGreater(rows[0][0], 0)

    def test_filters_are_pushed_down_as_far_as_the_index(self) -> None:
        [([explained],)] = self.query("EXPLAIN (VERBOSE, FORMAT JSON) " + ONE_POINT, A100[0], 128)
        self.assertNotIn("Filter", explained["Plan"])
        self.assertIn(f"device = '{A100[0]}'", explained["Plan"]["Remote SQL"])
        self.assertEqual(self.query(ONE_POINT, A100[0], 128), [(GEMM_MS[128],)])
        self.assertEqual(self.query("""SELECT seq_scan, idx_scan > 0 FROM remote_scans
                                       WHERE relname = 'gemm_perf'"""), [(0, True)])

    def test_a_remote_view_gives_estimates_for_the_filters_values(self) -> None:
        statement = """SELECT latency, method FROM layout_plan
                       WHERE (device, framework, dtype) = (%s, %s, %s) AND gpus = 8 AND tokens = %s
                           AND model = 'Qwen/Qwen3-235B-A22B' AND moe_ep_size = 8"""
        self.assertEqual(self.query(statement, *H200, 1024), [(MOE_MS, "measured")])
        [(between,)] = as_owner("""SELECT moe_latency(%s, %s, %s, 900, 4096, 1536, 8, 128, 1, 8,
                                                      'power_law_1.2')""", *H200)
        self.assertEqual(self.query(statement, *H200, 900), [(between, "interpolated")])

    def test_local_rows_join_remote_estimates(self) -> None:
        rows = self.query(JOIN)
        self.assertEqual(len(rows), 2)
        for model, gpus, tokens, *best in rows:
            self.assertEqual([tuple(best)], as_owner(
                """SELECT moe_tp_size, moe_ep_size, latency
                   FROM moe_layouts(%s, %s, %s, %s, %s, %s) LIMIT 1""", *H200, model, tokens, gpus))
